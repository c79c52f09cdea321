"""A lesson's choices, goal and ranges, from a lecturer's file to the student's link."""

import pytest

from esncore.board.lesson_page import LessonPage
from esncore.board.lessons import FOLDER_VARIABLE, read_lessons
from esncore.board.page import pages
from tests.board.client import Client

GOAL = 'goal = { metric = "nrmse", below = 0.2 }'
CHOICES = 'choices = ["Faster", "Slower"]'
EXERCISE = f"""
title = "Leak"
experiment = "sine"
controls = ["leak_rate"]
ranges = {{ leak_rate = [0.05, 0.8] }}
plots = ["reconstruction"]
predict = "Faster or slower?"
{CHOICES}
answer = "Slower"
do = "Drag."
explain = "Slow units average."
{GOAL}

[settings]
n_pairs = 4
"""


@pytest.fixture
def course(tmp_path, monkeypatch):
    """Serves these lessons, and gives a way to open a link to them."""

    def serve(*texts):
        for number, text in enumerate(texts, 1):
            (tmp_path / f"{number}-step{number}.toml").write_text(text, encoding="utf-8")
        read_lessons(tmp_path)
        monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
        monkeypatch.setitem(pages(), "lessons", LessonPage("lessons"))
        return lambda link="": Client("lessons", link)

    return serve


def goal(client):
    return client.parts["readings"]["goal"]


def test_a_met_goal_is_proved_by_the_students_link_and_by_the_shared_one(course):
    visit = course(EXERCISE)
    student = visit()
    assert student.metric("nrmse") > 0.2 and not goal(student)["isMet"]
    student.set(leak_rate=0.1, guess="2", present=True).press("Explain")
    assert student.metric("nrmse") < 0.2 and goal(student)["isMet"]
    shared = dict(student.press("Share").reply["dialog"]["tabs"]["Link"])["code"].partition("?")[2]
    assert goal(visit(student.link))["isMet"] and goal(visit(shared))["isMet"]
    assert not goal(student.set(leak_rate=0.8))["isMet"]


def test_a_draft_never_meets_a_goal(course):
    student = course(EXERCISE)().drag(leak_rate=0.1234)
    assert student.parts["draft"] and student.metric("nrmse") < 0.2
    assert not goal(student)["isMet"]
    assert goal(student.send().rest())["isMet"]


@pytest.mark.parametrize("change", ["noise=0", "seed=1", "n_pairs=5"])
def test_a_link_that_changes_another_setting_proves_nothing(course, change):
    student = course(EXERCISE)(f"leak_rate=0.1&{change}")
    assert student.metric("nrmse") < 0.2 and not goal(student)["isMet"]
    assert change.partition("=")[0] in goal(student)["note"]
    assert goal(student.set(**goal(student)["reset"]))["isMet"]


def test_a_goal_can_be_a_lower_bound(course):
    visit = course(EXERCISE.replace("below", "above"))
    assert goal(visit())["isMet"] and not goal(visit("leak_rate=0.1"))["isMet"]


def test_a_prediction_is_kept_and_is_judged_only_after_explain(course):
    student = course(EXERCISE, EXERCISE)()
    faster, _ = student.parts["story"][0][2]
    story = student.set(**faster["sets"]).parts["story"]
    assert [each["pressed"] for each in story[0][2]] == [True, False]
    assert "answer" not in str(story) and student.link == "guess=1"
    assert student.press("Explain").parts["story"][0] == ["Not quite. The answer is", "Slower"]
    assert student.set(guess="2").parts["story"][0] == ["✓ You predicted it", "Slower"]
    assert student.press("Next").link == "lesson=step2"


def test_choices_need_no_right_answer(course):
    student = course(EXERCISE.replace('answer = "Slower"', ""))("guess=1&explain=on")
    assert student.parts["story"][0] == ["You predicted", "Faster"]


def test_a_range_narrows_the_slider_and_not_the_link(course):
    student = course(EXERCISE)("leak_rate=0.9")
    stops = student.controls()["leak_rate"]["stops"]
    assert (stops[0], stops[-1], student.values["leak_rate"]) == (0.05, 0.8, 0.9)


def test_a_range_can_set_the_step(course):
    student = course(EXERCISE.replace("[0.05, 0.8]", "[0.1, 0.8, 0.2]"))()
    assert student.controls()["leak_rate"]["stops"] == [0.1, 0.3, 0.5, 0.7, 0.8]


def test_a_chapter_lasts_until_the_next_and_its_steps_show_their_titles(course):
    visit = course('chapter = "One"' + EXERCISE, EXERCISE, 'chapter = "Two"' + EXERCISE)
    parts = visit("lesson=step2").parts
    assert [(c["title"], len(c["steps"])) for c in parts["contents"]] == [("One", 2), ("Two", 1)]
    assert [tab["label"] for tab in parts["tabs"]] == ["1. Leak", "2. Leak"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (CHOICES, 'choices = "Slower"', "needs 'choices', as a list"),
        (CHOICES, 'choices = ["Slower"]', "2 to 6 texts that all differ"),
        (CHOICES, 'choices = ["Slower", "Slower"]', "2 to 6 texts that all differ"),
        (CHOICES, 'choices = ["Slower", 2]', "must be text in quotes"),
        (CHOICES, "", "'answer' must repeat one of the 'choices'"),
        ('answer = "Slower"', 'answer = "slower"', "'answer' must repeat one of the 'choices'"),
        ('answer = "Slower"', "answer = 2", "needs 'answer', as text"),
        (GOAL, 'goal = "nrmse < 0.2"', "needs 'goal', as a table"),
        ("below", "under", "either below or above, as in goal = {"),
        ("below = 0.2", "below = 0.2, above = 0", "either below or above"),
        ("0.2 }", '"0.2" }', "'below' must be a number"),
        ("0.2 }", "nan }", "'below' must be a number"),
        ('"nrmse"', '"error"', "no metric 'error'; choose from nrmse"),
        ('"nrmse"', '["nrmse"]', "no metric ['nrmse']"),
        ('controls = ["leak_rate"]', "", "a goal needs 'controls'"),
        ("n_pairs = 4", GOAL, "'goal' is not a setting; move it above [settings]"),
        ("{ leak_rate", "{ noise", "'noise' has a range, but is not a slider among the controls"),
        ("[0.05, 0.8]", "[0.8, 0.05]", "must be [low, high] or"),
        ("[0.05, 0.8]", "0.8", "must be [low, high] or"),
        ("[0.05, 0.8]", "[0.05, 0.8, 0]", "must cut its range into 1 to 250 parts"),
        ("[0.05, 0.8]", "[0.05, 8]", "leak_rate must be a number from"),
        ("[0.05, 0.8]", "[0.05, 0.5]", "must include its opening value, 0.7"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_gets_one_sentence(course, old, new, words):
    assert EXERCISE.count(old) == 1
    with pytest.raises(ValueError, match=r"^Lesson 1-step1\.toml: [^\n]*\.$") as raised:
        course(EXERCISE.replace(old, new))
    assert words in str(raised.value)
