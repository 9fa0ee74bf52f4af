"""The operator's only code that writes runs, groups and their Leases, Jobs and pods."""
