"""The scorecard's page: the saved outcome at once, and a way to recompute it."""

import threading
from collections.abc import Mapping
from typing import Any

from esncore import progress
from esncore.board.controls import action_button, toggle
from esncore.board.links import Declaration, Form
from esncore.board.page import Page, Published, Task
from esncore.board.parts import part
from esncore.board.scorecard_table import ALL, to_html
from esncore.board.state import Visitor
from esncore.experiments.parameters import Choice
from esncore.scorecard.card import VERDICTS, Scorecard, load_saved
from esncore.workers.jobs import Job

_VERDICT = Choice("Show", "", {name: name for name in (ALL, *VERDICTS)})
_SUMMARY = (
    "Every claim of both papers, beside what we measure. “Ours” uses the paper's settings and the "
    "additions listed with each experiment; a stated rule turns it into the verdict. “Our best” "
    "uses any means. Click a number to open its experiment."
)


class ScorecardPage(Page):
    """All visitors share one recomputation. Its card stays in memory and is never written."""

    _starting = threading.Lock()
    recomputation: Job | None = None
    recomputed: Scorecard | None = None

    def declare(self, given: Mapping[str, Any]) -> Declaration:
        return {"verdict": (_VERDICT, ALL)}

    def work(self, task: Task, job: Job) -> None:
        def publish() -> None:
            card, made = self._card(), "Recomputed here" if self.recomputed else "Saved"
            origin = f"{made} by esncore {card.version}, with speech from {card.corpus}."
            job.publish(
                {"html": part(to_html(card, task.form.values["verdict"])), "notes": part([origin])}
            )

        publish()
        if not (shared := self.recomputation) or (shared.done and not task.last):
            return
        while not shared.collect(0.1)[1]:
            progress.report(f"Recomputing: {shared.doing}", shared.fraction)
        publish()
        if shared.error:
            raise ValueError(shared.error)

    def layout(self, form: Form, published: Published) -> dict[str, Any]:
        help = "Takes a few minutes. All visitors share it."
        return {
            "heading": {"title": "Scorecard", "summary": _SUMMARY},
            "tools": [
                action_button("Recompute", help, "recompute", disabled=self._is_running()),
                action_button("Download JSON", "Every row, with its numbers.", "download"),
                toggle("present", form),
            ],
        }

    def act(self, action: str, argument: Any, visitor: Visitor) -> dict[str, Any]:
        if action == "download":
            return {"save": ("scorecard.json", self._card().to_json().encode())}
        if action != "recompute":
            return super().act(action, argument, visitor)
        with self._starting:
            if not self._is_running():
                self.recomputation = Job(self._recompute)
        visitor.pages[self.name].stop()  # so that the visitor's next job follows it
        return {"busy": {"doing": "Recomputing", "fraction": None}}

    def _card(self) -> Scorecard:
        return self.recomputed or load_saved()

    def _is_running(self) -> bool:
        return bool(self.recomputation and not self.recomputation.done)

    def _recompute(self, job: Job) -> None:
        from esncore.scorecard.compute import compute  # loads the maths, so not on the page's path

        self.recomputed = compute(in_background=True)
