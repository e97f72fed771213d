"""The public functions. Each checks its arguments, reads, calls down and writes."""
