"""Fixtures and helpers that only tests use. What the demo and the benchmarks use too is in hack/harness/."""
