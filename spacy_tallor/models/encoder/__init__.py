"""Layers that give each word a vector."""
