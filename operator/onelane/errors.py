"""The error that a command ends with when the user has to change something."""


class CommandError(Exception):
    """Each argument is one line for the user. The program prints them and exits 2."""
