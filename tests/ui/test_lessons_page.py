"""The lessons page: moving through the course, and a lecturer's own folder."""

from tests import driving

MARKUP = "<b>bold</b> & *starred*"
LESSON = f"""
title = "{MARKUP}"
about = "{MARKUP}"
predict = "{MARKUP}"
do = "Look."
explain = "Because {MARKUP}"
experiment = "dynamics"
plots = [["eigenvalues", ["traces", "echo"]]]
"""


def text(visitor, selector):
    return visitor.page.locator(selector).inner_text()


def key(visitor, name):
    visitor.page.keyboard.press(name)
    return text(visitor.rest(), ".esn-heading h1")


def test_keys_move_through_the_steps_and_each_has_its_link_and_its_own_values(visit):
    visitor = visit().open("lessons")
    assert key(visitor, "ArrowLeft").startswith("1. ")
    assert key(visitor, "ArrowRight").startswith("2. ")
    opening = visitor.value("spectral_radius")
    visitor.press("Explain").type("spectral_radius", 0.9)
    assert text(visitor, ".esn-story").startswith("Why")
    visitor.link(lesson="echo", spectral_radius="0.9")
    other = visit().open(visitor.page.url.removeprefix(f"{visitor.url}/"))
    assert text(other, ".esn-heading h1").startswith("2. ")
    assert other.value("spectral_radius") == 0.9

    assert key(visitor, "PageDown").startswith("3. ")  # from inside the number field
    assert visitor.link(lesson="forgetting") == {"lesson": ["forgetting"]}
    assert text(visitor, ".esn-story").startswith("Predict")
    assert visitor.page.evaluate("Boolean(document.activeElement.closest('.esn-control'))")
    assert key(visitor, "PageUp").startswith("2. ")
    assert visitor.value("spectral_radius") == opening != 0.9


def test_a_student_predicts_meets_a_goal_and_proves_it_with_the_link(visit):
    visitor = visit().open("lessons")
    visitor.page.locator(".esn-contents summary").click()
    visitor.page.locator(".esn-contents").get_by_text("Training the readout").click()
    visitor.rest().press("A little")
    assert visitor.page.evaluate("document.activeElement.ariaPressed") == "true"
    assert text(visitor, ".esn-goal").startswith("Goal: ")
    assert text(visitor.type("ridge", 0.02), ".esn-goal").startswith("Goal met")
    visitor.link(ridge="0.02", guess="2")
    proof = visitor.page.url.removeprefix(f"{visitor.url}/")
    assert text(visitor.open(f"{proof}&noise=0"), ".esn-goal").startswith("Goal: ")
    assert text(visitor.press("Undo that"), ".esn-goal").startswith("Goal met")
    assert "You predicted it" in text(visitor.press("Explain"), ".esn-story")


def test_a_lecturers_folder_is_shown_and_its_markup_stays_text(visit, tmp_path):
    (tmp_path / "1-mine.toml").write_text(LESSON, encoding="utf-8")
    with driving.dashboard("--lessons", tmp_path) as server:
        visitor = visit(server.url).open("lessons")
        assert text(visitor, ".esn-heading").count(MARKUP) == 2
        assert MARKUP in text(visitor, ".esn-story")
        assert f"Because {MARKUP}" in text(visitor.press("Explain"), ".esn-story")
        assert visitor.page.get_by_role("button", name="Next").is_disabled()
        stacked = visitor.graph("echo").bounding_box()
        assert visitor.graph("traces").bounding_box()["y"] < stacked["y"] < 720 - stacked["height"]
