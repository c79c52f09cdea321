from collections.abc import Mapping, Sequence
from typing import Any

from esncore.board.experiment_page import ExperimentPage
from esncore.board.links import Form, Values
from esncore.board.page import Published
from esncore.board.run_page import Rows

EQUATIONS = r"""
**Each channel** is scaled by its mean and standard deviation over the first three quarters of the
series. Stretches of those are distorted, and a model learns to give the signal $y$ for the input
$u$. With a second recording or a reference, the input is the recorded one.

**A reservoir** turns its input $v$ into states $x$, with leak rate $\lambda$.

$$
x(t+1) = (1-\lambda)\,x(t) + \lambda \tanh\big(W_{in}\,v(t+1) + W x(t)\big)
$$

**Our cascade** starts with a linear filter, whose estimate is $\hat y_0$. Each layer $k$ drives a
reservoir with the estimate so far and with $u - \hat y$, and learns to correct that estimate. The
filters $f$ of the input and of earlier corrections, and a gain $g$ that follows the input's size,
help it.

$$
\hat y_k = \hat y_{k-1} + A_k\,x_k + B_k\,f + g_k\,\hat y_{k-1}
$$

**The paper's method** drives one reservoir with two versions of the signal. It reads the signal
out of the $K$ mixtures $z$ of states that differ least between them.

$$
\min\ \langle (z_j - \tilde z_j)^2 \rangle_t \quad\text{with}\quad \langle z_j^2 \rangle_t = 1,\quad
\langle z_i z_j \rangle_t = 0
$$

**The error** is measured on the last quarter, in your own units, so a channel with larger numbers
counts for more.

$$
\text{NRMSE} = \sqrt{\text{mean squared error} \,/\, \text{mean variance of the channels}}
$$
"""


class SignalPage(ExperimentPage):
    """The overview is of the chosen method, and the tab Features always of the paper's."""

    def rows(self, values: Values) -> Rows:
        if values["tab"] != "overview":
            return super().rows(values)
        clean = [] if values["pair"] or values["target"] else ["clean"]
        by_method = "errors" if values["method"] == "paper" else "layers"
        return [["signals", "reconstruction"], [by_method, *clean]]

    def metrics(self, values: Values) -> Sequence[str]:
        usual = super().metrics(values)
        if values["method"] == "paper":
            return [*usual, "nrmse_pca"]
        return () if values["tab"] == "features" else usual

    def controls(
        self, groups: Mapping[str, Sequence[str]], form: Form, published: Published
    ) -> list[dict[str, Any]]:
        if form.values["method"] != "paper" and form.values["tab"] != "features":
            groups = {title: [n for n in ns if n != "n_features"] for title, ns in groups.items()}
        return super().controls(groups, form, published)


PAGE = SignalPage(
    "signal",
    invitation="Clean up your own series or recording.",
    group="Your data",
    order=30,
    main=(
        "example",
        "column",
        "target",
        "distortion",
        "strength",
        "period",
        "method",
        "n_features",
    ),
    tabs={
        "Overview": [["signals", "reconstruction"], ["layers", "clean"]],
        "Data": [["preview"], ["whole"]],
        "Network": [["network"]],
        "Features": [["features", ["maps", "scores"]]],
    },
    equations=EQUATIONS,
    metrics=("nrmse", "nrmse_linear", "nrmse_input", "nrmse_clean"),
    task=("example", "distortion"),
)
