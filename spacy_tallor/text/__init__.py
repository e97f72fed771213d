"""Words, spans and their layout, as arrays over a batch of Docs."""
