"""Strips of digits as pictures (Šakėnas 2010, Fig. 4)."""

import numpy as np

from esncore.arrays import Array
from esncore.experiments.digits import gate, networks, strips
from esncore.experiments.digits.settings import Settings
from esncore.figures import colors, parts
from esncore.figures.plot import Figure

N_SHOWN = 18
_GAP = 2


def draw(s: Settings, first_digit: int) -> Figure:
    """Input, reconstruction and target, with the delay taken out so that the columns line up."""
    strip = strips.held_out_strip(s)
    columns = np.arange(N_SHOWN * strips.SIZE) + first_digit * strips.SIZE
    answers = columns + s.delay - strips.WASHOUT
    rows = {"Input": strip.input[columns]}
    if s.is_gated:
        # Brighter is likelier; two rows for each shift, upwards at the top.
        rows["Estimated shift"] = np.repeat(gate.held_out(s).belief[answers], 2, axis=1)
        rows["Gated (ours)"] = gate.held_out(s).prediction[answers]
    plain = networks.comparison(s).predict(networks.held_out_states_at(s, answers), s.n_features)
    rows["Plain readout" if s.is_gated else "Reconstruction"] = plain
    rows["Target"] = strip.clean[columns]

    picture = np.vstack([np.pad(row.T, ((0, _GAP), (0, 0))) for row in rows.values()])
    heights = np.array([row.shape[1] for row in rows.values()])
    tops = np.cumsum(heights + _GAP) - heights - _GAP - 0.5
    traces = [parts.raster(picture, 0, 1)]
    if s.is_gated and s.test_distortion in ("same", "shift") and strip.amounts is not None:
        true = tops[1] + heights[1] / 2 + 2 * strip.amounts[columns]
        traces.append(parts.line(true, "True shift", colors.INPUT, width=1.2, hoverinfo="skip"))
    return parts.figure(
        traces,
        parts.picture_axis(range=[-0.5, len(columns) - 0.5]),
        parts.picture_axis(
            range=[len(picture) - _GAP - 0.5, -0.5],
            showticklabels=True,
            tickvals=(tops + heights / 2).tolist(),
            ticktext=list(rows),
            ticklabelstandoff=6,
        ),
        shapes=_guides(tops[heights == strips.n_rows(s)], strips.margin(s)),
        margin={"l": 100, "r": 4, "t": 22 if s.is_gated else 4, "b": 4},
    )


def _guides(tops: Array, margin: int) -> list[parts.Part]:
    """Where an unshifted digit starts and ends, like the lines of an exercise book."""
    style = {"color": colors.OURS, "width": 0.6}
    edges = np.concatenate([tops + margin, tops + margin + strips.SIZE])
    return [parts.rule(y=float(y), line=style, opacity=0.5) for y in edges]
