"""Pure: from a spec to a checked plan. A spec is valid only if its groups, matrices and pods can be evaluated."""
