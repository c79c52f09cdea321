from esncore.board.experiment_page import ExperimentPage

EQUATIONS = r"""
**One hidden layer** takes both groups. Balancing gives the first the share $g$ of its input,
whatever the number of columns and their units.

$$
h = \tanh\big(g\,W_1\,x_1 + (1-g)\,W_2\,x_2 + \text{bias}\big)
$$

**Each group** has a linear readout, $\hat x = V h + c$, fitted with ridge $\alpha$. To recall a
group, the other is held fixed and the estimate is fed back until it settles.

**The error** counts each column in its own standard deviations. The baseline guesses the mean or,
where that is better, interpolates between the neighbouring training rows.

$$
\text{error} = \sqrt{\text{squared error of the estimate} \,/\, \text{that of the baseline}}
$$
"""

PAGE = ExperimentPage(
    "table",
    invitation="Recall some columns of your table from the others.",
    group="Your data",
    order=35,
    main=("group_a", "group_b", "balance", "column_a", "column_b"),
    tabs={"Overview": [["b_from_a", "a_from_b"], ["errors"]], "Network": [["network"]]},
    unused={"Network": ("column_a", "column_b")},
    equations=EQUATIONS,
)
