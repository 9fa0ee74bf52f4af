"""Pure: who holds a group, who waits and who is turned away, under which policy."""
