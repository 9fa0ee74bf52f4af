"""Runs, ordinary Jobs and locks on a real cluster while everything around them is broken at random."""
