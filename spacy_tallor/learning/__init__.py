"""Learn rules and a tagger from seeds and unlabelled text."""
