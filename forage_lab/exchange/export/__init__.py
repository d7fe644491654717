"""A study's tables for other people and programs: a BIDS dataset, or one Excel workbook."""

from forage_lab.exchange.export.exporter import ExportOutcome, export_study

__all__ = ["ExportOutcome", "export_study"]
