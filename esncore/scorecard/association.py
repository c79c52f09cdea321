"""The claims that Emmerich et al. make of both their scenarios, and their measures."""

from collections.abc import Mapping

from esncore.experiments.shared.association_checks import Errors
from esncore.scorecard import rules
from esncore.scorecard.study import Claim, Numbers

RECONSTRUCTED = "the training method, which our copy of the paper lacks in part"
REHEARSED = (
    "rehearsed readouts and damped feedback, which make it nearly one regression for each cue"
)


def recall_numbers(errors: Mapping[str, Errors]) -> Numbers:
    """Table 1's entries for each modality, and how the worse direction of recall fares."""
    return {
        **{f"{name}-test": each.held_out for name, each in errors.items()},
        **{f"{name}-train": each.training for name, each in errors.items()},
        "amplification": max(each.held_out / each.first_pass for each in errors.values()),
        "responsive": max(each.held_out / each.mean for each in errors.values()),
    }


def worst_rise(changed: Mapping[str, Errors], errors: Mapping[str, Errors]) -> float:
    return max(changed[name].held_out / errors[name].held_out for name in errors)


def robustness_claims(
    relative_stds: dict[str, tuple[str, str]], recall_tab: str, tested_on: str = ""
) -> list[Claim]:
    """`relative_stds`: for each modality, the words for it and Table 1's value on the test set."""
    spreads = [
        Claim(
            f"{name}-spread",
            "Sec. 5",
            f"The {words} error varies little between networks",
            f"“small” ({stated})",
            f"The test error's standard deviation over its mean{tested_on}.",
            rules.ALMOST_NONE,
            "%",
            "errors",
            {"seeds": "on"},
            is_spread=True,
        )
        for name, (words, stated) in relative_stds.items()
    ]
    return [
        *spreads,
        Claim(
            "balancing",
            "Sec. 4",
            "Unequal modalities need balancing",
            "“particularly important”",
            "The error without it over that with it, in the direction that suffers more.",
            rules.MUCH_HIGHER,
            "×",
            "errors",
            {"balancing": "off"},
        ),
        Claim(
            "amplification",
            "Sec. 5",
            "Feedback does not amplify errors",
            "“prevented”",
            "The error after recall over that of its first pass, in the worse direction.",
            rules.NO_HIGHER,
            "×",
            recall_tab,
        ),
        Claim(
            "responsive",
            "Sec. 5",
            "Either modality can drive the network",
            "“responsive”",
            "The held-out error over that of predicting the mean, in the worse direction.",
            rules.MUCH_LOWER,
            "×",
            "errors",
        ),
    ]
