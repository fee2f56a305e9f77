"""One offline HTML page about a study, made from its store alone."""

from boss_cli.report.page import render, render_comparison

__all__ = ["render", "render_comparison"]
