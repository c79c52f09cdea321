from esncore.board.experiment_page import ExperimentPage

EQUATIONS = r"""
**The reservoir** turns the standardized series $u$ into many states $x$. $W$ has spectral radius
$\rho$, $\lambda$ is the leak rate and $b$ the bias.

$$
x(t) = (1-\lambda)\,x(t-1) + \lambda \tanh\big(W_{in}\,u(t) + W x(t-1) + b\big)
$$

**The readout** learns the change to the next value while the truth drives the reservoir. The ridge
$\alpha$ keeps its weights small.

$$
\hat u(t+1) = u(t) + W_{out} \begin{pmatrix} x(t) \\ u(t) \end{pmatrix} + c \qquad
\min\ \sum_t \|\hat u(t+1) - u(t+1)\|^2 + \alpha\,\|W_{out}\|^2
$$

**The loop** is closed by putting $\hat u(t+1)$ in the place of $u(t+1)$. This is the output
feedback of Emmerich, Reinhart and Steil, run through time. Forecasting is in neither paper.

**Chaos** makes a first error $\varepsilon$ grow at the rate $\Lambda$, the Lyapunov exponent. A
Lyapunov time is $1/\Lambda$, and a forecast is valid until its error reaches 0.4.

$$
\text{error}(t) \approx \varepsilon\,e^{\Lambda t} \qquad
\text{valid time} \approx \ln \frac{0.4}{\varepsilon}
$$
"""

PAGE = ExperimentPage(
    "forecast",
    invitation="Let a network predict chaos, or continue your own series.",
    order=8,
    main=(
        "example",
        "column",
        "automatic",
        "spectral_radius",
        "leak_rate",
        "input_scale",
        "ridge",
        "n_units",
        "noise",
        "start",
        "channel",
        "horizon",
    ),
    tabs={
        "Overview": [["paths"], ["growth", "attractor"]],
        "Network": [["network"]],
        "Climate": [["attractor"], ["peaks"]],
        "Past the end": [["future"]],
    },
    equations=EQUATIONS,
    metrics=("valid_time", "nrmse", "nrmse_linear", "nrmse_seasonal"),
    tab_metrics={"Climate": ("climate_error", "valid_time")},
    unused={
        "Climate": ("start", "channel", "horizon"),
        "Past the end": ("start",),
        "Network": ("horizon",),
    },
    task=("example",),
    presets=("Textbook", "Our best"),
)
