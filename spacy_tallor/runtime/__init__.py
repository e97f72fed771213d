"""Load pipelines and run them over a corpus, with the cache and workers."""
