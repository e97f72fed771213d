"""The model of `span_tagger`."""
