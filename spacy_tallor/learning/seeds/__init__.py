"""What the user has told a run, checked and set against the corpus."""
