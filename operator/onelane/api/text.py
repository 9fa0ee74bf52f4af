"""Fits a user's or the cluster's words into a stored message."""

# In characters.
MAX_MESSAGE = 700


def quoted(group: str | None) -> str:
    """A group's name for a message: short, and with control characters spelled out."""
    name = group or ""
    return repr(name if len(name) <= 100 else name[:100] + "…")


def brief(message: str) -> str:
    line = " ".join(message.split()) if "\n" in message else message
    return line if len(line) <= MAX_MESSAGE else line[: MAX_MESSAGE - 1] + "…"
