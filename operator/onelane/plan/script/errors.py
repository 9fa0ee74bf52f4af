"""The one error that this package raises."""


class ScriptError(ValueError):
    """A step that cannot run as written. The message never holds a value."""
