"""The only code that writes runs, groups, Leases, Jobs and pods."""
