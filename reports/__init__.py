"""HTML and PDF reports, drawn from saved results alone."""

from .files import render, write_figures, write_report

__all__ = ["render", "write_figures", "write_report"]
