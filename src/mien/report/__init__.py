"""A scan as one page to share."""

from mien.report.report import write_report

__all__ = ["write_report"]
