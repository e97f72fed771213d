"""From seeds and word vectors to scored spans."""
