"""Onelane beside its baselines, in one run on a real cluster. docs/performance.md describes each measure."""
