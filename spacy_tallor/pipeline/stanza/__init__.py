"""Stanza as a parser over spaCy's tokens."""
