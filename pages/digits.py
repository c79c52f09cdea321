from collections.abc import Mapping, Sequence
from typing import Any

from esncore.board.experiment_page import SAKENAS, ExperimentPage
from esncore.board.links import Form
from esncore.board.page import Published

EQUATIONS = r"""
**The reservoir** reads one column $u$ of pixels at each step (Eq. 1).

$$
x(t+1) = (1-\lambda)\,x(t) + \lambda \tanh\big(W_{in}\,u(t+1) + W x(t)\big)
$$

**The features** $y = PZx$ differ least between two strips of the same digits with different
shifts (Eq. 3).

$$
\min\ \langle (y_j - \tilde y_j)^2 \rangle_t
$$

**The readout** is trained to give the unshifted column $v$, after the delay, from the first $K$
features.

$$
\min\ \sum_t \|W_{out}\,y(t) + c - v(t - \text{delay})\|^2
$$

**A correlation map** shows what feature $i$ responds to in the last 12 columns.

$$
FC_i = \langle y_i(t) \cdot [u(t-11) \dots u(t)] \rangle_t
$$

**Modules** need no second strip: module $i$ is paired with its neighbour.

$$
\min\ \langle (y^i_j(t) - y^{i+1}_j(t))^2 \rangle_t
$$

**The gated readout**, our extension, estimates the shift as $p$ and mixes the delayed input by it.

$$
p = \text{softmax}(s\,A\,x(t)), \qquad \hat u = B\,\big(p \otimes u(t - \text{delay})\big)
$$
"""
_OF_THE_READOUT = ("delay", "n_features", "gated", "sharpness", "ink_power", "middle_gain")
_OF_MODULES = ("architecture", "module_units", "window", "stride", "invariance")


class DigitsPage(ExperimentPage):
    def controls(
        self, groups: Mapping[str, Sequence[str]], form: Form, published: Published
    ) -> list[dict[str, Any]]:
        """Leaves out what the tuned reservoir overrides."""
        from esncore.experiments.digits.recognition import TUNED  # not needed to list the pages

        if form.values["tab"] == "other-writers" and form.values["tuned"]:
            groups = {title: [n for n in each if n not in TUNED] for title, each in groups.items()}
        return super().controls(groups, form, published)


PAGE = DigitsPage(
    "digits",
    invitation="Straighten handwriting that jumps up and down.",
    group="The papers",
    paper=SAKENAS,
    order=15,
    main=("strength", "delay", "spectral_radius", "leak_rate", "input_scale", "n_features"),
    tabs={
        "Overview": [["strips"], ["errors"]],
        "Network": [["network"]],
        "Features": [["maps", ["scores", "errors"]]],
        "Slide a digit": [["sliding_digit", ["chosen_feature", "last_feature"]]],
        "Modules": [["module_rows", "architectures"], ["module_maps"]],
        "Other writers": [["accuracy"]],
    },
    research=("Modules", "Other writers"),
    equations=EQUATIONS,
    metrics=("nrmse", "nrmse_plain", "nrmse_linear", "nrmse_pca", "nrmse_all"),
    tab_metrics={
        "Overview": ("nrmse", "nrmse_plain", "nrmse_linear"),
        "Slide a digit": (),
        "Other writers": (),
    },
    unused={
        "Slide a digit": (*_OF_THE_READOUT, "test_distortion", "test_strength"),
        "Other writers": (*_OF_THE_READOUT, *_OF_MODULES),
    },
    task=("distortion", "architecture"),
)
