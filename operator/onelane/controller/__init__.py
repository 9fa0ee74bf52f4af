"""The running operator: the watches, the cache, the work queue and the reconcilers. Only it imports Kopf."""
