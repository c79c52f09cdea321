from esncore.board.experiment_page import SAKENAS, ExperimentPage

EQUATIONS = r"""
**The reservoir** turns the input $u$ into many states $x$ (Eq. 1). $W$ has spectral radius
$\rho$, and $\lambda$ is the leak rate.

$$
x(t+1) = (1-\lambda)\,x(t) + \lambda \tanh\big(W_{in}\,u(t+1) + W x(t)\big)
$$

**The features** $y$ are the mixtures of states that differ least between two runs of the same
sine under different distortions (Eqs. 3 to 6).

$$
\min\ \langle (y_j - \tilde y_j)^2 \rangle_t \quad\text{with}\quad \langle y_j \rangle_t = 0,\quad
\langle y_j^2 \rangle_t = 1,\quad \langle y_i y_j \rangle_t = 0
$$

**The error** of the linear readout from the first $K$ features is

$$
\text{NRMSE} = \sqrt{\text{mean squared error} \,/\, \text{variance of the clean sine}}
$$
"""

# Online and Time warp train in their own ways.
READOUT = ("n_features", "n_pairs", "pair_lag", "stride")
TEST = ("test_distortion", "test_strength", "test_frequency")

PAGE = ExperimentPage(
    "sine",
    invitation="Features that ignore drift, and how they are found.",
    group="The papers",
    paper=SAKENAS,
    order=10,
    main=("distortion", "strength", "spectral_radius", "leak_rate", "input_scale", "n_features"),
    tabs={
        "Overview": [["signals", "reconstruction"], ["errors"]],
        "Network": [["network"]],
        "Two runs": [["two_runs"]],
        "Features": [["features", ["scores", "errors"]]],
        "Method": [["method", ["scores", "reconstruction"]]],
        "Online": [["online_features"], ["online_curve"]],
        "Time warp": [["warp_pair"], ["warp_errors"]],
    },
    research=("Online", "Time warp"),
    equations=EQUATIONS,
    metrics=("nrmse", "nrmse_linear", "nrmse_pca", "nrmse_all"),
    tab_metrics={"Online": (), "Time warp": ()},
    unused={"Online": READOUT, "Time warp": ("distortion", *READOUT, *TEST)},
    task=("distortion",),
)
