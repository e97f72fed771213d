"""Fit the scorer that the package ships, and measure it on corpora that it has not seen."""
