"""What each shipped lesson says, checked from its own file's settings over several seeds."""

import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from esncore import experiments
from esncore.board.lessons import SHIPPED, read_lessons
from esncore.board.page import pages
from esncore.data import pitch, spectra
from esncore.data.digits import load_mnist_map
from esncore.experiments import embedding, sine
from esncore.experiments.digits import networks
from esncore.experiments.dynamics import experiment as dynamics_experiment
from esncore.experiments.dynamics.figures import two_starts
from esncore.experiments.embedding.data import TRAINING, modalities
from esncore.experiments.embedding.network import ASSOCIATION, recall_of
from esncore.experiments.sine import data as sine_data
from esncore.experiments.sine import network as sine_network
from esncore.experiments.speech import sound
from esncore.experiments.speech.data import held_out

COURSE = read_lessons(SHIPPED, check=False)
CLAIMS = {}


class Student:
    """Opens a lesson, and can move nothing but its controls."""

    def __init__(self, lesson, seed):
        self.lesson, self.seed = lesson, seed
        self.settings, _ = lesson.opening(seed=seed)

    def run(self, **moves):
        assert set(moves) <= set(self.lesson.controls)
        for value in () if self.lesson.goal else moves.values():  # a goal leaves the way open
            assert isinstance(value, bool) or f"{value:g}" in self.told, f"{value} is not asked for"
        settings, _ = self.lesson.opening(seed=self.seed, **moves)
        return experiments.get(self.lesson.experiment).run(settings)

    @property
    def told(self):
        return f"{self.lesson.do} {self.lesson.predict}"

    def reads(self, metric, **moves):
        assert metric in self.lesson.metrics
        return self.run(**moves).metrics[metric]


def claims(check):
    CLAIMS[check.__name__.replace("_", "-")] = check
    return check


def test_every_lesson_has_its_claims_checked():
    """Those on forecasting have theirs in test_forecast_lessons.py."""
    assert set(CLAIMS) == {name for name, each in COURSE.items() if each.experiment != "forecast"}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "name", [name for name, each in COURSE.items() if each.experiment != "forecast"]
)
def test_claims(name, seed):
    CLAIMS[name](Student(COURSE[name], seed))


@pytest.mark.parametrize("name", [name for name, each in COURSE.items() if each.goal])
def test_a_goal_is_unmet_at_the_start_and_is_met_on_the_sliders_stops(name):
    lesson = COURSE[name]
    assert not lesson.goal.is_met(metrics_at(lesson))
    places = product(*stops(name).values())
    moves = (dict(zip(lesson.controls, place, strict=True)) for place in places)
    assert any(lesson.goal.is_met(metrics_at(lesson, **move)) for move in moves)


def test_beating_the_paper_takes_both_sliders_and_the_lesson_does_not_say_where():
    lesson = COURSE["slow"]
    for control, values in stops("slow").items():
        for value in {*values[:4], *values[::6]}:
            assert not lesson.goal.is_met(metrics_at(lesson, **{control: value}))
    assert not re.search(r"\d|slower|weak|down", f"{lesson.about} {lesson.do}", re.IGNORECASE)


def stops(name):
    page = pages()["lessons"]
    (group,) = page.layout(page.form({"lesson": name}), {})["controls"]
    return {each["name"]: each["stops"] for each in group["controls"]}


def metrics_at(lesson, **moves):
    return experiments.get(lesson.experiment).measure(lesson.opening(**moves)[0])


def codes(result):
    return {diagnosis.code for diagnosis in result.diagnoses}


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def echo_size(result):
    size = np.linalg.norm(dynamics_experiment.echo(result.settings), axis=1)
    return size / size.max()


@claims
def drift(student):
    before, after = student.run(), student.run(strength=2)
    small, large = (rms(r.arrays()["input"] - r.arrays()["target"]) for r in (before, after))
    assert large / small == pytest.approx(10, rel=0.01)
    assert max(before.metrics["nrmse"], after.metrics["nrmse"]) < 0.1
    np.testing.assert_array_equal(
        *(r.models()["reservoir"].transform([1, 2]) for r in (before, after))
    )


@claims
def echo(student):
    assert student.settings.spectral_radius == 0.45
    short, long = echo_size(student.run()), echo_size(student.run(spectral_radius=0.9))
    assert short[5] < 0.05
    assert np.count_nonzero(long > 0.1) > 3 * np.count_nonzero(short > 0.1)
    for size, radius in ((short, 0.45), (long, 0.9)):
        assert size[15] ** (1 / 15) == pytest.approx(radius, rel=0.15)


def washout(result):
    """The steps that the plot shows the copies to need, or infinity."""
    (label,) = two_starts(result.settings, None)["layout"]["annotations"]
    return float(next(iter(re.findall(r"\d+", label["text"])), "inf"))


@claims
def forgetting(student):
    short, long, wild = student.run(), *(student.run(spectral_radius=r) for r in (0.9, 1.5))
    assert washout(short) < 10 < washout(long) < washout(wild) == np.inf
    assert "not_forgetting" in codes(wild) - codes(long)
    assert long.metrics["memory_capacity"] > short.metrics["memory_capacity"]
    assert washout(long) < sine_network.WASHOUT  # which training leaves out


@claims
def readout(student):
    assert (student.settings.ridge, student.settings.n_pairs) == (0, 1)
    none, much = student.run(), student.run(ridge=10)
    little = student.run(ridge=0.02)
    runs = none, little, much
    errors = [each.metrics["nrmse"] for each in runs]
    assert 1.5 * errors[1] < min(errors[0], errors[2])
    trained = [each.metrics["nrmse_train"] for each in runs]
    assert trained == sorted(trained) and errors[0] > 10 * trained[0]
    sizes = [rms(each.models()["readout"].weights) for each in runs]
    assert sizes[0] > 10 * sizes[1] and sizes[1] > 1.5 * sizes[2]
    assert much.arrays()["prediction"].std() < 0.95 * much.arrays()["target"].std()


@claims
def two_runs(student):
    result = student.run(strength=2)
    s, pair = result.settings, sine_data.held_out_pair(result.settings)
    x, x_tilde = sine_network.states(s, pair.first, pair.second)
    y, y_tilde = (result.models()["features"].transform(each)[:, 0] for each in (x, x_tilde))
    of_units = np.median((x - x_tilde).std(axis=0) / x.std(axis=0))
    assert of_units > max(0.4, 5 * (y - y_tilde).std() / y.std())
    wave, given = (each[sine_network.WASHOUT :, 0] for each in (pair.driver, pair.first.values))
    assert np.abs(np.fft.rfft(y)).argmax() == np.abs(np.fft.rfft(wave)).argmax()
    assert abs(np.corrcoef(y, given - wave)[0, 1]) < 0.1
    first_step = COURSE["drift"].opening(seed=student.seed)[0]
    assert first_step == student.settings and first_step.n_features == 4


@claims
def loop(student):
    s = student.settings
    recall = recall_of(s, "image")
    changes = recall.residuals.max(axis=1)
    assert np.all(np.diff(changes) < 0)
    assert changes[-1] < ASSOCIATION.network(s).tol < changes[0]
    errors = ASSOCIATION.errors(s, "image")
    assert errors.held_out < errors.first_pass < errors.mean


@claims
def taming(student):
    assert student.settings.spectral_radius == 1.8
    wild, tame, pinned = student.run(), student.run(input_scale=4), student.run(input_scale=10)
    wild_gap, tame_gap = (
        r.curves()["distance"]["distance"][dynamics_experiment.SHOWN] for r in (wild, tame)
    )
    assert wild_gap > 0.5
    assert washout(tame) < washout(wild) == np.inf
    assert tame_gap < 1e-6
    wild, tame, pinned = wild.metrics, tame.metrics, pinned.metrics
    assert wild["saturation"] < tame["saturation"] < 0.5 < pinned["saturation"]
    assert pinned["memory_capacity"] < tame["memory_capacity"]


@claims
def slow(student):
    def bend(s):
        """How far the answer to wave and drift is from the sum of the answers to each."""
        pair, answer = sine_data.held_out_pair(s), sine_network.reservoir(s).transform
        whole = answer(pair.first.values)
        return rms(whole - answer(pair.driver) - answer(pair.first.values - pair.driver)) / rms(
            whole
        )

    def memory_of_a_pulse(s):
        size = np.linalg.norm(sine_network.reservoir(s).transform(np.eye(200)[0]), axis=1)
        return np.count_nonzero(size > 0.1 * size.max())

    assert student.settings == sine.Settings(n_pairs=12, seed=student.seed)
    runs = student.run(), student.run(leak_rate=0.1), student.run(leak_rate=0.1, input_scale=0.05)
    errors, (paper, slower, weaker) = [r.metrics["nrmse"] for r in runs], [r.settings for r in runs]
    assert errors[0] > errors[1] > errors[2]
    assert errors[0] / errors[2] > 3
    assert memory_of_a_pulse(slower) > 2 * memory_of_a_pulse(paper)
    assert bend(weaker) < min(0.15, bend(slower) / 2)
    first, last = (sine.run(replace(s, n_pairs=1)).metrics["nrmse"] for s in (paper, weaker))
    assert first / last < errors[0] / errors[2]


@claims
def method(student):
    s, result = student.settings, student.run()
    pair = sine_data.training_pair(s, 0)
    x, x_tilde = sine_network.states(s, pair.first, pair.second)
    y, y_tilde = (
        sine_network.comparison(result.settings).features.transform(each) for each in (x, x_tilde)
    )
    assert ((x - x_tilde).var(axis=0) / x.var(axis=0)).min() > 0.3
    np.testing.assert_allclose(np.cov(np.vstack([y, y_tilde]).T), np.eye(s.n_units), atol=0.15)
    gaps = np.square(y - y_tilde).mean(axis=0)
    assert gaps.argmin() == 0
    assert np.sqrt(gaps[0] / gaps[-1]) < 0.3  # the lines' lean
    rhythms = [
        np.abs(np.fft.rfft(v)).argmax() for v in (y[:, 0], pair.driver[sine_network.WASHOUT :, 0])
    ]
    assert rhythms[0] == rhythms[1]


@claims
def features(student):
    s = student.settings
    assert (s.n_features, s.n_units) == (1, 50)
    one, two, four = (sine.run(replace(s, n_features=count)) for count in (1, 2, 4))
    everything = four.metrics["nrmse_all"]
    assert one.metrics["nrmse"] > 2 * everything
    assert two.metrics["nrmse"] < 1.1 * everything
    assert four.metrics["nrmse"] == pytest.approx(two.metrics["nrmse"], rel=0.05)
    assert four.metrics["nrmse_pca"] > 2 * four.metrics["nrmse"]
    assert len(set(np.abs(np.fft.rfft(two.features()["features"], axis=0)).argmax(axis=0))) == 1
    (x,), arrays = sine_network.states(s, sine_data.held_out_pair(s).first), one.arrays()
    widest = np.linalg.svd(x - x.mean(axis=0), full_matrices=False).U[:, 0]
    assert abs(np.corrcoef(widest, (arrays["input"] - arrays["target"])[:, 0])[0, 1]) > 0.8


@claims
def limits(student):
    assert COURSE["drift"].opening(seed=student.seed, strength=1)[0] == student.settings
    trained, doubled = student.reads("nrmse"), student.reads("nrmse", test_strength=2)
    assert student.reads("nrmse", test_strength=0.5) == pytest.approx(trained, abs=0.015)
    assert 2 * trained < doubled
    assert student.reads("nrmse", test_frequency=2) > max(1, doubled)
    fitted = (
        sine_network.comparison(r.settings).features
        for r in (student.run(), student.run(test_frequency=2))
    )
    np.testing.assert_array_equal(*(each.scores_ for each in fitted))


@claims
def digits(student):
    def tiles(result):
        last = networks.comparison(result.settings).features.rank_
        maps = networks.correlation_maps(result.settings, (*range(5), *range(last - 6, last)))
        return maps[:5], maps[5:]

    def upright(maps):
        """The share of the tiles that is the same all down a column."""
        return (rms(maps.mean(axis=1)) / rms(maps)) ** 2

    (still, _), (first, last) = tiles(student.run()), tiles(student.run(strength=1))
    assert upright(first) > max(0.5, 1.5 * upright(still))
    assert upright(last) < 0.1
    assert rms(np.diff(last, axis=1)) > 1.5 * rms(np.diff(last, axis=2))


@claims
def walk(student):
    s = student.settings
    network, seen = ASSOCIATION.network(s), modalities(s, TRAINING)
    labels = load_mnist_map()[1][TRAINING]
    centres = np.array([np.median(seen["position"][labels == n], axis=0) for n in range(10)])
    _, view = student.lesson.opening()
    assert [view.x, view.y] == pytest.approx(centres[0], abs=0.15)  # the ring starts on the 0s
    drawings = network.predict({"position": centres})["image"]
    for centre, drawing in zip(centres, drawings, strict=True):
        near = seen["image"][np.linalg.norm(seen["position"] - centre, axis=1).argsort()[:60]]
        assert rms(drawing - near.mean(axis=0)) < min(rms(drawing - each) for each in seen["image"])
        assert drawing.std() < near.std(axis=1).mean()  # soft
    path = network.predict({"position": np.linspace(centres[0], centres[1], 50)})["image"]
    assert max(rms(step) for step in np.diff(path, axis=0)) < 0.15 * rms(path[-1] - path[0])


@claims
def balancing(student):
    on, off = student.run(), student.run(balancing=False)
    assert on.models()["associator"].shares_["image"] == pytest.approx(0.5, abs=0.03)
    assert off.models()["associator"].shares_["image"] < 0.01
    weights = off.models()["associator"].unit_weights_
    assert rms(weights["position"]) > 100 * rms(weights["image"])
    error = off.metrics["embedding_nmse"]
    assert error > 2 * on.metrics["embedding_nmse"]
    assert error > 0.95 * off.metrics["embedding_nmse_mean"]


@claims
def settling(student):
    def passes(s):
        """For the average held-out digit: from its image, and from its position."""
        recalls = (recall_of(s, wanted) for wanted in ("position", "image"))
        return [
            (each.residuals > ASSOCIATION.network(s).tol).sum(axis=0).mean() for each in recalls
        ]

    assert student.settings.g_image == 0.2
    small, large = student.run(), student.run(g_image=0.8)
    (there, back), (there_after, back_after) = passes(small.settings), passes(large.settings)
    assert there_after < there / 3
    assert back_after > 2 * back
    assert large.metrics["embedding_nmse"] == pytest.approx(
        small.metrics["embedding_nmse"], rel=0.1
    )
    assert max(passes(replace(small.settings, g_image=0.5))) < min(there, back_after) / 2


@claims
def feedback(student):
    def weights(s):
        return rms(ASSOCIATION.network(s).network_.readouts_for(["position"])["image"].weights)

    assert student.settings.image_scale == 10 * embedding.Settings().image_scale
    calm, wild = student.run(), student.run(alpha_image=0.01)
    before, after = (ASSOCIATION.errors(r.settings, "image") for r in (calm, wild))
    assert "diverging" in codes(wild) - codes(calm)
    assert before.held_out < before.mean
    assert after.held_out > 100 * max(before.held_out, after.first_pass)
    assert weights(wild.settings) > 3 * weights(calm.settings)


@claims
def speech(student):
    def in_tune(s, route="resynthesized"):
        """The share of the voiced frames that play within a semitone of the wanted pitch."""
        wanted = held_out(s)[0].pitch * 2 ** (s.pitch_shift / 12)
        power = spectra.power_spectrum(sound.clip_samples(s, route))
        heard = pitch.level_to_pitch(spectra.power_to_db(power))
        return np.mean(np.abs(heard[wanted > 0] / wanted[wanted > 0] - 1) < 0.06)

    def stoi(s, route="resynthesized"):
        return sound.clip_scores(s, route)[1]

    plain = student.settings
    pitched = replace(plain, pitch=True)
    assert (plain.n_mfcc, plain.pitch, spectra.SAMPLE_RATE / spectra.HOP) == (13, False, 100)
    assert min(stoi(plain), stoi(plain, "classic")) > 0.8
    assert max(in_tune(plain), in_tune(plain, "classic")) < 0.25
    assert stoi(pitched) > stoi(plain) + 0.05
    for shift in (0, -4, 4):
        assert in_tune(replace(pitched, pitch_shift=shift)) > 0.6
