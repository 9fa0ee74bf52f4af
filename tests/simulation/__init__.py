"""A deterministic simulation: the real cache, reconcilers and decisions, against a model of what Kubernetes may do.

The model serves no API. It stands where `onelane.kube.cluster.Cluster` does, and one seed fixes a whole schedule.
"""
