"""The one way to fit a tagger to spans, be they weak, gold or a teacher's."""
