"""Judges the concurrency of workflow files, without I/O.

`workflow` reads a file, `events` makes up what may trigger it, `player` evaluates its groups for each of those events,
and `rules` looks for harm in the `rehearsal` that came out. `fixes` proposes changes, and `judge` tries each on the
files and keeps only those that work.
"""
