"""What the operator last saw of the cluster, and how that is kept current. Nothing here decides or enqueues."""
