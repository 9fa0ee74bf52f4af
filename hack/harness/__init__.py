"""What the tests on real clusters, the demo and the benchmarks share."""
