"""Analysing and exporting the whole study."""

from datetime import datetime
from functools import partial

from forage_lab.panel.desk import Desk
from forage_lab.panel.pages.page import Page
from forage_lab.panel.widgets.job import Job
from forage_lab.panel.widgets.kit import STRETCH, button, card, label, open_outside, row
from forage_lab.panel.widgets.reports import write_report


class ResultsPage(Page):
    title, group = "Results", "Review"
    in_demo = True

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        analyse = button("Analyse study", self._analyse, "primary")
        excel = button("Export to Excel", partial(self._export, "xlsx"))
        bids = button("Export as BIDS", partial(self._export, "bids"))
        self._analysis, self._exporter = Job(analyse), Job(excel, bids)
        self.lay_out(
            "Both read the sessions and never change them. You can go on working meanwhile.",
            card(
                "Analysis",
                label(
                    "A report with the papers' statistics and figures, and tables of every trial "
                    "and participant. They go into the study's results folder."
                ),
                row(analyse, STRETCH),
                self._analysis,
            ),
            card(
                "Export",
                label(
                    "A workbook, or a BIDS data set to share. Each goes into the exports folder."
                ),
                row(excel, bids, STRETCH),
                self._exporter,
            ),
            STRETCH,
            actions=(button("Open study folder", lambda: open_outside(self.study.path)),),
        )

    def _analyse(self) -> None:
        write_report(self.desk, self._analysis, self.study.path, self.study.path / "results")

    def _export(self, kind: str) -> None:
        out = self.study.path / "exports" / f"{kind}-{datetime.now():%Y-%m-%d-%H%M%S}"
        self._exporter.run(
            "Exporting",
            *("export", self.study.path, f"--format={kind}", f"--out={out}"),
            then=lambda _: self._exporter.outcome.say(
                f"Exported to {out}\n{self._exporter.outcome.text()}".strip(), "pass"
            ),
        )
