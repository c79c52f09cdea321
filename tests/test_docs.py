"""The manual's examples run as written, and its links lead somewhere."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if examples(p) and p.stem != "contributing"], ids=lambda p: p.name
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in examples(page):
        exec(example, names)
    assert any("esncore" in str(getattr(value, "__module__", value)) for value in names.values())


def test_the_example_experiment_needs_only_its_own_files(tmp_path):
    for folder in ("esncore", "pages"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for source in examples(ROOT / "docs" / "contributing.md"):
        path = tmp_path / source.splitlines()[0].removeprefix("# ")
        assert not path.exists()
        path.parent.mkdir(exist_ok=True)
        path.write_text(source, encoding="utf-8")
    shutil.copy(ROOT / "tests" / "board" / "client.py", tmp_path)
    code = (
        "from client import Client; page = Client('decay').set(spectral_radius=0.5);"
        "print(page.metric('left'), len(page.parts['figure:curve'][0]['data'][0]['y']))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    left, n_points = map(float, printed.split())
    assert 0 < left < 1e-3 and n_points == 30


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
