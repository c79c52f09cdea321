"""The manual's examples run as written, and its links lead somewhere."""

import re
import sys
import types
from pathlib import Path

import pytest

from esncore.figures.theme import finished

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


def test_the_example_experiment_runs_and_draws(monkeypatch):
    modules = []
    sources = examples(ROOT / "docs" / "contributing.md")
    for package, source in zip(("experiments", "figures"), sources[:2], strict=True):
        modules.append(types.ModuleType(f"esncore.{package}.decay"))
        monkeypatch.setitem(sys.modules, modules[-1].__name__, modules[-1])
        exec(source, vars(modules[-1]))
    decay, figures = modules
    short, long = (decay.run(decay.EXPERIMENT.settings(spectral_radius=r)) for r in (0.5, 1))
    assert short.metrics["left"] < long.metrics["left"]
    assert (
        len(finished(figures.PLOTS["curve"].draw(long.settings, figures.View()))["data"][0]["y"])
        == 30
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
