"""Measure accuracy and speed on public corpora. See docs/results.md."""
