"""Pure: from a planned job to its Kubernetes Job, and from its pod's status to an outcome."""
