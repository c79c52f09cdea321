"""The example notebook, run and used in a real JupyterLab. It starts slowly, so in one test."""

import json
import shutil
from importlib.util import find_spec

from playwright.sync_api import expect

from tests import driving
from tests.ui.jupyterlab import EXAMPLE, Notebook, jupyterlab

PATIENCE = {"timeout": 45_000}


def test_the_example_notebook_in_jupyterlab(browser, tmp_path):
    driving.require(find_spec("jupyterlab"), "JupyterLab")
    shutil.copy(EXAMPLE, tmp_path)
    with jupyterlab(tmp_path) as server:
        notebook = Notebook(browser, server, EXAMPLE.name)
        notebook.command("notebook:run-all-cells")
        for check in (
            a_drag_reaches_python_and_python_reaches_the_page,
            keys_stay_on_the_board,
            a_dialog_gives_a_download,
            the_second_page_has_the_data_frame_and_takes_an_upload,
            the_plots_follow_the_dark_theme_and_a_narrow_cell,
            running_the_cell_again_starts_afresh,
            a_restarted_kernel_is_named,
        ):
            check(notebook)
        assert notebook.errors == []
        notebook.page.context.close()


def leak_rate(notebook, kind):
    return notebook.board("sine").locator(f"[data-name=leak_rate] input[type={kind}]")


def a_drag_reaches_python_and_python_reaches_the_page(notebook):
    assert leak_rate(notebook, "number").input_value() == "0.3"
    notebook.drag(leak_rate(notebook, "range"), [(0.3, 0.5), (0.5, 0.5), (0.7, 0.5)])
    dragged = leak_rate(notebook, "number").input_value()
    assert notebook.python("sine.settings.leak_rate") == dragged != "0.3"
    shown = notebook.board("sine").locator("[data-metric=nrmse] dd").inner_text()
    assert round(float(notebook.python("sine.result.metrics['nrmse']")), 3) == float(shown)
    assert notebook.page.locator(".jp-OutputArea-output[data-mime-type*=stderr]").count() == 0
    notebook.python("sine.update(leak_rate=0.5)")
    expect(leak_rate(notebook, "number")).to_have_value("0.5", **PATIENCE)


def keys_stay_on_the_board(notebook):
    leak_rate(notebook, "range").focus()
    for key in ("ArrowUp", "d", "d"):  # to JupyterLab: go up a cell, and delete it
        notebook.page.keyboard.press(key)
    assert float(leak_rate(notebook, "number").input_value()) > 0.5
    assert notebook.page.locator(".jp-Cell").count() == 6


def a_dialog_gives_a_download(notebook):
    notebook.board("sine").get_by_role("button", name="Share and save").click()
    dialog = notebook.page.locator(".esn-dialog[open]")
    dialog.get_by_role("button", name="Files").click()
    with notebook.page.expect_download() as download:
        dialog.get_by_role("button", name="result.json").click()
    saved = json.loads(download.value.path().read_text())
    assert repr(saved["settings"]["leak_rate"]) == notebook.python("sine.settings.leak_rate")
    notebook.page.keyboard.press("Escape")
    expect(dialog).to_have_count(0)


def the_second_page_has_the_data_frame_and_takes_an_upload(notebook):
    board = notebook.board("signal")
    assert "1,500 steps" in board.locator(".esn-status").text_content()
    content = driving.wave_csv("height").ljust(2**20 + 1, b"\n")  # so two pieces
    file = {"name": "wave.csv", "mimeType": "text/csv", "buffer": content}
    board.locator("input[type=file]").first.set_input_files(file)
    notebook.page.get_by_role("button", name="wave.csv").wait_for()
    assert notebook.python("len(signal.settings.file.content)") == str(len(content))


def the_plots_follow_the_dark_theme_and_a_narrow_cell(notebook):
    notebook.command("apputils:change-theme", theme="JupyterLab Dark")
    notebook.page.set_viewport_size({"width": 900, "height": 720})
    board = notebook.board("sine")
    expect(board.locator(".xtick text").first).to_have_css("fill", "rgb(250, 250, 250)", **PATIENCE)
    assert board.evaluate("frame => frame.scrollWidth <= frame.clientWidth")
    assert board.locator(".esn-graph").first.bounding_box()["width"] > 300


def running_the_cell_again_starts_afresh(notebook):
    notebook.page.locator(".jp-CodeCell .jp-InputPrompt").first.click()
    notebook.command("notebook:run-cell")
    assert leak_rate(notebook, "number").input_value() == "0.3"
    assert notebook.page.locator(".esn-notebook").count() == 2


def a_restarted_kernel_is_named(notebook):
    notebook.page.evaluate("void jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(notebook.page.get_by_text("Run the cell again.")).to_have_count(2, **PATIENCE)
