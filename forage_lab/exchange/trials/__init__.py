"""Importing another lab's foraging data: a table of trials, and perhaps one of finds."""

from forage_lab.exchange.trials.importer import ImportOutcome, import_trials

__all__ = ["ImportOutcome", "import_trials"]
