"""The layouts of JSON that annotation tools write."""
