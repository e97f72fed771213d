"""Find the spans that meet conditions."""
