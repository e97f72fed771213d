"""Thinc architectures and their torch modules."""
