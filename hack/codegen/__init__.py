"""Writes the files that are derived from other sources. `make generate` runs it, and a test fails when they drift."""
