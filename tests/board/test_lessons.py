"""The lesson reader, the shipped course and its page of the manual."""

import re
from pathlib import Path

import pytest

from esncore.board.lessons import MAX_BYTES, SHIPPED, read_lessons
from esncore.experiments import sine

MANUAL = (Path(__file__).parents[2] / "docs" / "lessons.md").read_text(encoding="utf-8")
EXAMPLE = re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1]
PLOTS = '[["errors", ["signals", "reconstruction"]]]'


def folder_of(path, files):
    for name, text in files.items():
        (path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def test_the_shipped_course_is_sound_and_is_the_one_in_the_manual():
    course = read_lessons(SHIPPED)
    assert all(len(lesson.controls) <= 2 and "?" in lesson.predict for lesson in course.values())
    steps = [(f"{n}. {each.title}", name) for n, (name, each) in enumerate(course.items(), 1)]
    assert re.findall(r"\[(.*)\]\(.*lessons\?lesson=([\w-]+)\)", MANUAL) == steps


def test_the_course_opens_with_ten_minutes_of_reading_and_trying():
    """At 150 words a minute, with half a minute to try each step."""
    course = list(read_lessons(SHIPPED, check=False).values())
    path = [each for each in course if each.chapter == "Start here"]
    words = sum(len(f"{e.about} {e.predict} {e.do} {e.explain}".split()) for e in path)
    assert path == course[: len(path)] and 7 < words / 150 + len(path) / 2 <= 10


def test_links_to_lessons_stay():
    promised = "drift echo taming slow method features limits digits walk balancing settling"
    assert {*promised.split(), "feedback", "speech"} <= set(read_lessons(SHIPPED, check=False))


def test_the_manuals_exercise_can_be_met(tmp_path):
    exercise = re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1]
    text = EXAMPLE.replace("[settings]", f"{exercise}[settings]")
    lesson = read_lessons(folder_of(tmp_path, {"a.toml": text}))["a"]
    runs = (sine.run(lesson.opening(**move)[0]) for move in ({}, {"noise": 0.3}))
    assert [lesson.goal.is_met(run.metrics) for run in runs] == [False, True]


def test_the_manuals_example_loads_and_is_true(tmp_path):
    lesson = read_lessons(folder_of(tmp_path, {"1-noise.toml": EXAMPLE}))["noise"]
    settings, _ = lesson.opening()
    assert (settings.leak_rate, settings.n_pairs, settings.spectral_radius) == (0.1, 4, 0.9)
    assert lesson.rows() == [["errors", ["signals", "reconstruction"]]]
    noisy = sine.run(lesson.opening(noise=0.3)[0]).metrics
    assert sine.run(settings).metrics["nrmse"] < noisy["nrmse"] < 1.1 * noisy["nrmse_all"]


def test_settings_go_on_top_of_the_preset_and_reach_the_view(tmp_path):
    text = 'preset = "best"\n' + EXAMPLE.replace(PLOTS, '["method"]') + 'step = "whitening"'
    lesson = read_lessons(folder_of(tmp_path, {"a.toml": text}))["a"]
    settings, view = lesson.opening()
    assert (settings.leak_rate, view.step, lesson.rows()) == (0.1, "whitening", [["method"]])
    assert settings.n_units > type(settings)().n_units


def test_a_folder_is_read_in_the_order_of_its_numbers(tmp_path):
    files = dict.fromkeys(["10-last.toml", "2 größe.toml", "3.TOML", "intro.toml"], EXAMPLE)
    others = {"notes.txt": "not a lesson", "._2 größe.toml": b"\0\xff"}
    assert list(read_lessons(folder_of(tmp_path, files | others))) == [
        "intro",
        "größe",
        "3",
        "last",
    ]


def test_a_file_saved_by_notepad_reads_the_same(tmp_path):
    saved = EXAMPLE.replace("\n", "\r\n").encode("utf-8-sig")
    lessons = read_lessons(folder_of(tmp_path, {"a.toml": EXAMPLE, "b.toml": saved}))
    assert lessons["a"] == lessons["b"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"Noise"', "Noise", "not valid TOML: Invalid value (at line 1"),
        ('title = "Noise"', "", "needs 'title', as text in quotes"),
        ('"Noise"', "3", "needs 'title', as text in quotes"),
        ("metrics", "metric", "no key 'metric'; choose from title"),
        ('["nrmse"]', '"nrmse"', "needs 'metrics', as a list"),
        ('"nrmse"', '"error"', "no metric 'error'; choose from nrmse"),
        ('"sine"', '"cosine"', "no experiment 'cosine'; choose from"),
        ('"n_features"', '"features"', "no control 'features'; choose from"),
        ('"n_features"', '["n_features"]', "no control ['n_features']"),
        ('"signals"', '"signal"', "no plot 'signal'; choose from signals"),
        ('"signals"', '["signals"]', "no plot ['signals']"),
        ('"signals"', '"players"', "no plot 'players'"),
        (PLOTS, "[]", "empty list"),
        (PLOTS, '["errors", []]', "empty list"),
        ("[settings]", 'preset = "good"\n[settings]', "preset must be one of paper, best"),
        ("leak_rate", "leak", "no setting 'leak'; choose from"),
        ("0.1", "7", "leak_rate must be a number from"),
        ("0.1", "true", "leak_rate must be a number from"),
        (PLOTS, '["players"]', "no plot 'players'"),
        ('"n_features"', '"half_life"', "'half_life' has no effect with this forgetting"),
        ("0.1", "[0.1]", "leak_rate must be a number from"),
        ("leak_rate = 0.1", 'distortion = ["shift"]', "distortion must be one of"),
        ("[settings]", f"#{'-' * MAX_BYTES}\n[settings]", "at most 100 kB"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_gets_one_sentence_that_names_the_file(tmp_path, old, new, words):
    assert EXAMPLE.count(old) == 1
    with pytest.raises(ValueError, match=r"^Lesson 1-mine\.toml: [^\n]*\.$") as raised:
        read_lessons(folder_of(tmp_path, {"1-mine.toml": EXAMPLE.replace(old, new)}))
    assert words in str(raised.value)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({}, "holds no lessons"),
        ({"a.toml": EXAMPLE.encode("utf-16")}, "a.toml: it is not UTF-8"),
        ({"1-a.toml": EXAMPLE, "2-a.toml": EXAMPLE}, "2-a.toml: another lesson is called 'a'"),
        (
            {
                "a.toml": EXAMPLE.replace('"sine"', '"signal"').replace(
                    "leak_rate = 0.1", 'file = "a"'
                )
            },
            "a.toml: there is no setting 'file'",
        ),
    ],
)
def test_a_folder_that_cannot_be_a_course(tmp_path, files, words):
    with pytest.raises(ValueError, match=words):
        read_lessons(folder_of(tmp_path, files))
