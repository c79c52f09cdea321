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

**The readout** is what is trained. It is a weighted sum of the units, made from the first $K$
features. Training picks the weights that bring it closest to the clean sine $s$, and the ridge
$\alpha$ keeps them small. The paper's is 0. The first 100 steps, the washout, are left out.

$$
\hat s(t) = W_{out}\,x(t) + c \qquad
\min\ \sum_t \big(\hat s(t) - s(t)\big)^2 + \alpha\,\|W_{out}\|^2
$$

**The error**, on a signal that was kept out of training, is

$$
\text{NRMSE} = \sqrt{\text{mean squared error} \,/\, \text{variance of the clean sine}}
$$
"""

# Online and Time warp train in their own ways.
READOUT = ("n_features", "ridge", "n_pairs", "pair_lag", "stride")
TEST = ("test_distortion", "test_strength", "test_frequency")

PAGE = ExperimentPage(
    "sine",
    invitation="Find a wave under a drift.",
    group="The papers",
    paper=SAKENAS,
    order=10,
    main=("distortion", "strength", "spectral_radius", "leak_rate", "n_features", "ridge"),
    tabs={
        "Overview": [["signals", "reconstruction"], ["errors"]],
        "Network": [["network"]],
        "Two runs": [["two_runs"]],
        "Features": [["features", ["scores", "errors"]]],
        "Method": [["method", ["scores", "reconstruction"]]],
        "Online": [["online_features"], ["online_curve"]],
        "Time warp": [["warp_pair"], ["warp_errors"]],
    },
    research=("Method", "Online", "Time warp"),
    equations=EQUATIONS,
    metrics=("nrmse", "nrmse_linear", "nrmse_pca", "nrmse_all"),
    tab_metrics={"Overview": ("nrmse", "nrmse_linear"), "Online": (), "Time warp": ()},
    unused={
        "Two runs": ("n_features", "ridge"),
        "Online": READOUT,
        "Time warp": ("distortion", *READOUT, *TEST),
    },
    task=("distortion",),
)
