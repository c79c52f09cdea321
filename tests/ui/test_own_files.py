"""Files in and out through the pages."""

import io
import subprocess
import sys

import numpy as np
import pytest
import soundfile

from esncore.experiments import sine
from tests import driving

MARKUP = "<img src=x>$a$"


def test_an_upload_stays_with_its_visitor_and_its_names_stay_text(visit):
    visitor = visit().open("signal").upload("**mine**.csv", driving.wave_csv(MARKUP))
    assert "**mine**.csv" in visitor.status()
    assert visitor.graph("reconstruction").locator(".ytitle").text_content() == MARKUP
    assert visitor.page.get_by_role("button", name=MARKUP).is_visible()
    assert visitor.page.locator("img[src=x]").count() == 0
    error = visitor.type("strength", 0.5).metric("nrmse")
    assert visitor.go("sine").go("signal").metric("nrmse") == error
    assert "**mine**.csv" in visitor.status()

    visitor.page.get_by_role("button", name="Share and save").click()
    visitor.page.get_by_text("does not travel with the link").wait_for()
    link = visitor.page.locator("code").first.inner_text()
    other = visit().open(link.removeprefix(f"{visitor.url}/"))
    assert other.value("strength") == 0.5
    assert "'**mine**.csv', which a link does not carry" in other.status()
    assert other.page.locator(".esn-graph, [data-metric]").count() == 0


def test_a_click_moves_a_column_between_groups_and_the_model_is_applied_to_a_file(visit):
    visitor = visit().open("table?n_units=20")
    visitor.control("group_a").get_by_role("button", name="hand x (cm)").click()
    picked = visitor.rest().control("group_b").locator("[aria-pressed=true]")
    assert picked.all_inner_texts() == ["hand y (cm)"]
    file = {"name": "new.csv", "mimeType": "text/csv", "buffer": b"hand y (cm)\n10\n20\n"}
    with visitor.page.expect_download() as started:
        visitor.dialog("Apply").locator("input").set_input_files(file)
    assert started.value.path().read_text("utf-8-sig").count("\n") == 3
    visitor.page.get_by_text("Saved as 'new-output.csv'").wait_for()


def test_a_bad_file_gets_a_sentence_and_the_last_result_is_greyed_out(visit):
    visitor = visit().open("signal?strength=0.5")
    error = visitor.metric("nrmse")
    visitor.upload("words.csv", b"name\nann\nbob\n")
    assert "words.csv" in visitor.page.locator(".esn-error").inner_text()
    assert (visitor.metric("nrmse"), visitor.value("strength")) == (error, 0.5)
    assert visitor.page.locator(".esn-failed .esn-metrics.esn-stale").count() == 1
    visitor.page.get_by_role("button", name="Remove").click()
    visitor.page.wait_for_selector(".esn-error", state="detached")


def test_the_link_the_script_and_the_downloads_give_what_is_on_screen(visit):
    visitor = visit().open("sine?leak_rate=0.3")
    page, on_screen = visitor.page, pytest.approx(visitor.metric("nrmse"), rel=6e-3)

    def download(label):
        with page.expect_download() as started:
            page.get_by_role("button", name=label, exact=True).first.click()
        return started.value.path().read_bytes()

    assert download("SVG").startswith(b"<svg")
    assert download("PNG").startswith(b"\x89PNG")
    page.get_by_role("button", name="Share and save").click()
    link = page.locator("code").first.inner_text()
    assert all(f"{name}=" in link for name in sine.Settings.parameters())
    page.get_by_role("button", name="Files", exact=True).click()
    printed = subprocess.check_output([sys.executable, "-c", download("script.py")], text=True)
    assert float(printed.split()[1]) == on_screen
    assert download("errors.csv").startswith(b"n_features,invariant")
    assert np.load(io.BytesIO(download("features.npz")))["features"].shape[1] == 4


def test_speech_plays_four_clips_of_an_upload_and_refuses_silence(visit):
    def wav(samples):
        soundfile.write(buffer := io.BytesIO(), samples, 16_000, format="WAV")
        return buffer.getvalue()

    visitor = visit().open("speech")
    seconds = np.arange(24_001) / 16_000
    buzz = 0.2 * (seconds * 120 % 1 - 0.5) * np.sin(np.pi * seconds / 1.5)
    visitor.upload("buzz.wav", wav(buzz)).page.evaluate(driving.NOTE_SOUNDS)
    for count, player in enumerate(visitor.page.locator(".esn-players button").all(), 1):
        player.click()
        visitor.page.wait_for_function(f"started.length === {count}")
    assert (
        visitor.page.evaluate("started.map((each) => each.duration)")
        == [pytest.approx(1.5, abs=0.01)] * 4
    )
    visitor.upload("quiet.wav", wav(np.zeros(16_000)))
    assert "silent" in visitor.page.locator(".esn-error").inner_text()


def test_a_take_from_the_microphone_is_the_clip(visit):
    visitor = visit().open("speech?tab=errors")
    visitor.page.get_by_role("button", name="Record", exact=True).click()
    stop = visitor.page.get_by_role("button", name="Stop")
    stop.wait_for()
    visitor.page.mouse.click(800, 400)
    visitor.page.wait_for_timeout(1500)
    stop.click()
    visitor.page.get_by_text("Testing on recording.webm").wait_for()


def test_an_upload_works_in_a_frame_on_another_site(visit, server):
    visitor = visit()
    visitor.page.goto(server.url.replace("127.0.0.1", "lectern.test") + "/_stcore/health")
    visitor.page.set_content(f'<iframe src="{server.url}/signal" width=1200 height=700></iframe>')
    frame = visitor.page.frame_locator("iframe")
    file = {"name": "wave.csv", "mimeType": "text/csv", "buffer": driving.wave_csv("level")}
    frame.locator("input[type=file]").set_input_files(file)
    frame.locator(".esn-note", has_text="wave.csv").first.wait_for()


def test_a_shared_server_has_a_qr_code_and_says_why_there_is_no_microphone(visit, server):
    # Chromium is told that this name is the loopback address; see driving.FLAGS.
    visitor = visit(server.url.replace("127.0.0.1", "lectern.test")).open("speech")
    assert "microphone only over https" in visitor.dialog("Record").inner_text()
    visitor.page.keyboard.press("Escape")
    visitor.page.get_by_role("button", name="Share and save").click()
    visitor.page.get_by_role("dialog").locator("img").wait_for()
