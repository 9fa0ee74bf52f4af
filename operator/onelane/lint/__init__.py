"""Judges the concurrency of workflow files, without I/O.

`workflow` reads a file, `events` makes up what may trigger it, `rehearsal` evaluates its groups for each of those
events, and `rules` looks for harm in what came out. `fixes` proposes changes, and `judge` tries each on the files and
keeps only those that work.
"""
