from esncore.board.experiment_page import EMMERICH, ExperimentPage

EQUATIONS = r"""
**One hidden layer** is driven by every modality $x^{(m)}$: image, position and perhaps label.

$$
h = \tanh\Big(\sum_m W^{(m)} x^{(m)} + b\Big)
$$

**Balancing** refits the random weights so that each modality gives the share $g^{(m)}$ of the
activations $A$. The shares sum to 1.

$$
W^{(m)\top} = g^{(m)} \big(X^{(m)\top} X^{(m)} + \beta^{(m)} I\big)^{-1} X^{(m)\top} A
$$

**Recall** clamps what is given, reads out the rest with weights fitted under the ridge
$\alpha^{(m)}$, and feeds those estimates back until they settle. With rehearsals, as in the preset
`best` or with the label, each cue has readouts of its own and only a part is fed back.

$$
\hat x^{(m)} = W_{out}^{(m)} h + c^{(m)}
$$

**The population code**, our extension in `best`, gives the position $p$ as the activity of a grid
of cells that each prefer a place $p_i$. The belief $q$ comes from their recalled activity, and the
estimate is its mean.

$$
x_i = e^{-\|p - p_i\|^2 / 2\sigma^2}, \qquad q_i \propto \max(\hat x_i, 0)^5, \qquad
\hat p = \sum_i q_i \, p_i
$$

**The error** (NMSE, Eq. 4) is the mean squared error of a pixel from 0 to 1, or of a map
coordinate from −1 to 1. This is a reconstruction: our copy of the paper lacks section 2.
"""

PAGE = ExperimentPage(
    "embedding",
    invitation="Drag over a map of digits, or draw your own.",
    group="The papers",
    paper=EMMERICH,
    order=20,
    main=("balancing", "g_image", "label", "label_share", "alpha_image", "n_units"),
    tabs={
        "Drag": [["map", ["morph", "shares"]]],
        "Draw": [["sketch", "landing", ["drawn", "picked"]]],
        "Network": [["network"]],
        "Step by step": [["path", ["forming", "residuals"]]],
        "Both directions": [["embedded", "generated"]],
        "Errors": [["errors"], ["shares"]],
    },
    equations=EQUATIONS,
    research=("Step by step", "Errors"),
    metrics=("own_class_rate", "embedding_nmse", "reconstruction_nmse", "label_accuracy"),
)
