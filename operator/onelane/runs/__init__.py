"""Pure: a run's next status, and what to do about it. Start with `lifecycle`, then `decision`."""
