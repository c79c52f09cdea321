from esncore.board.experiment_page import EMMERICH, ExperimentPage

EQUATIONS = r"""
**One hidden layer** is driven by every modality $x^{(m)}$ of a 25 ms frame: the spectrum, the MFCCs
and perhaps the pitch. With recurrence, modality 0 is the last state and $\lambda$ the leak rate.

$$
h(k) = (1-\lambda)\,h(k-1) + \lambda \tanh\Big(\sum_m W^{(m)} x^{(m)}(k) + b\Big)
$$

**Balancing** refits the random weights so that each modality gives the share $g^{(m)}$ of the
activations $A$. The shares sum to 1.

$$
W^{(m)\top} = g^{(m)} \big(X^{(m)\top} X^{(m)} + \beta^{(m)} I\big)^{-1} X^{(m)\top} A
$$

**Recall** clamps the MFCCs and feeds the estimate of the spectrum back until it settles, or the
other way round. With rehearsals, as in the preset `best`, each direction has a readout of its own
and only a part of the estimate is fed back. This is a reconstruction: our copy of the paper lacks
section 2.

**The distance** between two power spectra $P$ and $\hat P$ of a clip at RMS 0.05 is

$$
\text{LSD} = \left\langle \sqrt{\left\langle \big(10 \log_{10}
\tfrac{P + 10^{-6}}{\hat P + 10^{-6}}\big)^2 \right\rangle_{\text{bins}}}
\right\rangle_{\text{frames}}
$$
"""

PAGE = ExperimentPage(
    "speech",
    invitation="Hear a voice rebuilt from a few numbers.",
    group="The papers",
    paper=EMMERICH,
    order=25,
    main=("voice", "n_mfcc", "pitch", "pitch_shift", "balancing", "g_spectrum"),
    tabs={
        "Listen": [["spectrograms"], ["players"]],
        "Network": [["network"]],
        "One frame": [["waveforms"], ["frame_spectrum", "frame_mfcc"]],
        "Errors": [["errors"], ["shares", "residuals"]],
    },
    equations=EQUATIONS,
    research=("One frame", "Errors"),
    metrics=("lsd_db", "lsd_db_classic", "mfcc_nmse", "mfcc_nmse_mean"),
    tab_metrics={"Listen": ("lsd_db", "lsd_db_classic")},
    unused=dict.fromkeys(("Network", "Errors"), ("pitch_shift",)),
    task=("voice",),
)
