"""A `run` step as a container's command: its values kept as text, its shell, and the supervisor that passes signals.

Knowledge of shells belongs here. Knowledge of Kubernetes does not: the caller sets the variables and doubles each `$`.
"""

from onelane.plan.script.command import MAX_STRING_BYTES, Value, build_command
from onelane.plan.script.errors import ScriptError
from onelane.plan.script.shells import parse_shell
from onelane.plan.script.supervisor import EXIT_CODE_KEY

__all__ = ["EXIT_CODE_KEY", "MAX_STRING_BYTES", "ScriptError", "Value", "build_command", "parse_shell"]
