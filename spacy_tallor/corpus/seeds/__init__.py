"""A reader for each format of seeds."""
