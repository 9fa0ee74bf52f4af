"""The POSIX sh program that is a step's PID 1. It starts the step's shell and passes a cancel on.

A cancel sends SIGTERM to the shell and its children, then to each process that PID 1 inherits, and to no program twice.
It signals only children of itself and of the shell, so it harms nothing if it is ever not PID 1.
"""

import shlex
from functools import lru_cache

from onelane.plan.script.shells import FILE, Shell

EXIT_CODE_KEY = "ONELANE_EXIT_CODE"

# Part of the shell's command line, until the script replaces the shell with `exec`.
_MARK = "onelane-step"
# A shell with a trap does not exec its last command, which would lift that command's children by one level.
# The trap is on a signal that nobody sends: with one on EXIT, bash catches SIGTERM and can miss it as it forks.
_SCRIPT_PREFIX = f"trap ': {_MARK}' URG; "

# First of all, as the kernel drops a signal for which PID 1 has no handler.
# Some images name INT or QUIT as their stop signal.
_FIRST = "trap 'exit 143' TERM INT QUIT"

# After a reboot the kubelet may have forgotten that it started this step.
_ONLY_ONCE = """
[ ! -e "$1" ] || { echo 'onelane: this step was started before, and does not run twice' >&2; exit 125; }
true >"$1" || exit; shift
"""

# Only the container knows its image's working directory. A second program for this would drop a signal as it starts.
_ENTER_FOLDER = 'cd "./$1" || exit; shift'

# The name is random, as pods may share a workspace.
_WRITE_FILE = """
read -r onelane_file </proc/sys/kernel/random/uuid
onelane_file=$ONELANE_WORKSPACE/.{mark}-$onelane_file{suffix}
trap 'rm -f "$onelane_file" 2>/dev/null' EXIT
printf '%s\\n' "$1" >"$onelane_file" || exit
set -- {command}
"""

_RUN = f"""
look() {{
    read -r line <"/proc/$1/stat" || return
    set -- ${{line##*) }}
    state=$1 parent=$2 flags=$7
}}
# Sets $new to the children of $1 and $2 that have had no signal, and forgets the dead, whose ids may return.
# Flag 64 lasts from fork to exec, while a parent's handler can swallow the signal, so after exec it is sent anew.
scan() {{
    new= old=$sent sent=
    for pid in /proc/[0-9]*; do
        pid=${{pid#/proc/}}
        look $pid || continue
        id=$pid.$((flags & 64))
        case "$old " in
            *" $id "*) ;;
            *" $pid.64 "*) new="$new $pid";;
            *) case $parent in "$1"|"$2") new="$new $pid";; *) continue; esac
        esac
        sent="$sent $id"
    done
}}
# Short at first, as most steps stop at once. Forking a subshell also reaps the dead.
nap() {{ naps=$((naps + 1)); (sleep 0.0$((naps < 10 ? 1 : 5)) || sleep 1); }}
cancel() {{
    trap '' TERM INT QUIT
    step=$! sent=" $!.0" shell= naps=0
    [ "$step" ] || exit 143
    # Between fork and exec the step still has this program's handler, and would swallow the signal.
    read -r name </proc/$$/comm
    while look $step && [ $state != Z ] && [ $((flags & 64)) != 0 ]; do
        case $line in *"($name)"*) nap;; *) break; esac
    done
    # Held still, the shell starts nothing between the scan and the signal, and its own clean-up is spared.
    if look $step && [ $parent = $$ ]; then
        kill -STOP $step && while look $step; do case $state in [TtZ]) break; esac; done
        read -r line </proc/$step/cmdline
        case $line in *{_MARK}*) shell=$step; esac
        scan $$ $shell
        kill -TERM $step $new
        kill -CONT $step
    fi
    # When PID 1 exits, the kernel kills the rest in mid clean-up.
    [ $$ = 1 ] && awaited=-1 || awaited=$step
    while kill -0 $awaited; do
        nap
        scan $$
        kill -TERM $new
    done
    exit 143
}}
# The trap does all the work: a flag set just before `wait` would go unread.
trap 'cancel 2>/dev/null' TERM INT QUIT
launch() {{
    # `&` makes a command ignore INT and QUIT. Bash can undo that, and so can GNU's env.
    trap - INT QUIT
    env --default-signal true 2>/dev/null && exec env --default-signal=INT,QUIT "$@"
    exec "$@"
}}
launch "$@" &
wait $!
"""

_CONTINUE_ON_ERROR = f"""
code=$?
[ $code = 0 ] || printf '\\n{EXIT_CODE_KEY}=%s\\n' $code >>"$GITHUB_OUTPUT"
exit 0
"""


@lru_cache(maxsize=16)
def _compact(program: str) -> str:
    """Without comments and indentation, as every Job stores a copy for each step."""
    lines = (line.strip() for line in program.splitlines())
    return "\n".join(line for line in lines if line and not line.startswith("#"))


def supervise(script: str, shell: Shell, *, continue_on_error: bool, folder: str, marker: str) -> list[str]:
    """The container's whole command."""
    program = [_FIRST, _ONLY_ONCE if marker else "", _ENTER_FOLDER if folder else ""]
    if shell.reads_file:
        command = " ".join('"$onelane_file"'.join(map(shlex.quote, word.split(FILE))) for word in shell.words)
        program.append(_WRITE_FILE.format(mark=_MARK, suffix=shell.file_suffix, command=command))
        arguments = [shell.complete(script)]
    else:
        arguments = [*shell.words, "-c", _SCRIPT_PREFIX + script]
    program += _RUN, _CONTINUE_ON_ERROR if continue_on_error else ""
    return ["sh", "-c", _compact("\n".join(program)), "onelane", *filter(None, [marker, folder]), *arguments]
