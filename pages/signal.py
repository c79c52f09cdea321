from esncore.board.experiment_page import ExperimentPage

EQUATIONS = r"""
**Each channel** is scaled by its mean and standard deviation over the first three quarters of the
series, and then distorted twice. With a second recording, the two recordings are the pair.

**The reservoir** turns each version $u$ into states $x$, with leak rate $\lambda$.

$$
x(t+1) = (1-\lambda)\,x(t) + \lambda \tanh\big(W_{in}\,u(t+1) + W x(t)\big)
$$

**The features** $y$ are the mixtures of states that differ least between the two versions.

$$
\min\ \langle (y_j - \tilde y_j)^2 \rangle_t \quad\text{with}\quad \langle y_j^2 \rangle_t = 1,\quad
\langle y_i y_j \rangle_t = 0
$$

**The error** of the readout from the first $K$ features is measured on the last quarter, in your
own units, so a channel with larger numbers counts for more.

$$
\text{NRMSE} = \sqrt{\text{mean squared error} \,/\, \text{mean variance of the channels}}
$$
"""

PAGE = ExperimentPage(
    "signal",
    invitation="Clean up your own series or recording.",
    group="Your data",
    order=30,
    main=("example", "column", "distortion", "strength", "n_features"),
    tabs={
        "Overview": [["signals", "reconstruction"], ["errors"]],
        "Data": [["preview"], ["whole"]],
        "Features": [["features", ["maps", "scores"]]],
    },
    equations=EQUATIONS,
    metrics=("nrmse", "nrmse_input", "nrmse_pca", "nrmse_raw", "nrmse_all"),
    task=("example", "distortion"),
)
