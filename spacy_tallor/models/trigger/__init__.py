"""The model of `dep_trigger_ner`."""
