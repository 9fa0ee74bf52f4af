"""Reads workflow files, and turns them into WorkflowRuns. Only `source` touches the disk."""
