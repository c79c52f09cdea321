"""The claims that Emmerich et al. make of both their scenarios."""

from esncore.scorecard import rules
from esncore.scorecard.rules import Within
from esncore.scorecard.study import Claim


def robustness_claims(
    relative_stds: dict[str, tuple[str, str]], recall_tab: str, tested_on: str = ""
) -> list[Claim]:
    """`relative_stds`: for each modality, the words for it and Table 1's value on the test set."""
    spreads = [
        Claim(
            f"{name}-spread",
            "Table 1",
            f"The {words} error varies little between networks",
            stated,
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
            Within(low=1 + 2 * rules.TOLERANCE),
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
