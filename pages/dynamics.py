from esncore.board.experiment_page import ExperimentPage

EQUATIONS = r"""
**The reservoir** turns the input $u$ into many states $x$. $W$ has spectral radius $\rho$,
$\lambda$ is the leak rate and $b$ the bias.

$$
x(t+1) = (1-\lambda)\,x(t) + \lambda \tanh\big(W_{in}\,u(t+1) + W x(t) + b\big)
$$

**A tiny disturbance** $\delta$ is multiplied at each step by the matrix $J$. Near zero the slope
of tanh is 1, so $J = (1-\lambda) I + \lambda W$. Strong input lowers the slope.

$$
J(t) = (1-\lambda) I + \lambda\,\mathrm{diag}(\tanh')\,W \qquad
\text{Lyapunov exponent} = \left\langle \ln \frac{|J(t)\,\delta(t)|}{|\delta(t)|} \right\rangle_t
$$

**The memory capacity** adds up how well a linear readout $y_k$ gets back the noise that went in
$k$ steps ago, on held-out noise. It cannot exceed the number of units.

$$
\text{capacity} = \sum_{k \ge 1} \max\Big(0,\ 1 -
\frac{\langle (y_k(t) - u(t-k))^2 \rangle_t}{\langle u^2 \rangle_t}\Big)
$$
"""

PAGE = ExperimentPage(
    "dynamics",
    invitation="See how a random network echoes.",
    group="Learn",
    order=5,
    main=("input", "spectral_radius", "leak_rate", "input_scale", "bias_scale", "n_units"),
    tabs={
        "Echo": [["traces"], ["echo"]],
        "Network": [["network"]],
        "Stability": [["distance"], ["traces", "saturation"]],
        "Memory": [["memory"], ["echo", "saturation"]],
        "Eigenvalues": [[["traces", "echo"], "eigenvalues"]],
    },
    research=("Stability", "Eigenvalues"),
    tab_metrics={"Echo": ("memory_capacity", "saturation")},
    equations=EQUATIONS,
    task=("input",),
    presets=("Defaults", "Longest memory"),
)
