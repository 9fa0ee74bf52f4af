"""A script is said to need bash exactly if dash does something else with it."""

import shutil
import subprocess

import pytest

from onelane.plan.script.bash import bash_features, escapes_in_echo
from onelane.plan.script.scanner import read_syntax

# A script that needs bash, what is found in it, and a near miss that does not.
CASES = [
    ("[[ a < b ]] && echo y", "[[", "echo [[ a ]]; echo a | grep '[[:alpha:]]'"),
    ("[ a == a ] && echo y", "[ ==", "[ a = == ] || echo n"),
    ("a=; test -v a && echo y", "test -v", 'set -- -v; [ -v = "$1" ] && [ "$1" = -v ] && echo y'),
    ("echo a=1 >f; source ./f", "source", "case source in source|select) echo y;; let) ;; esac"),
    ("function f { echo y; }; f", "function", "case x in function) ;; esac; f() { echo y; }; f"),
    ("do-it() { echo y; }; do-it", "the name do-it()", "do_it () { echo y; }; do_it"),
    ("n=1; ((n += 1)); echo $n", "((", "((echo a; echo b) | cat)"),
    ("a=(x y)", "a=(", "a='(x y)'; echo $a"),
    ("a=x; a+=y; echo $a", "a+=", "echo a+=y"),
    ("declare -i n", "declare", "echo declare -i n"),
    ("pushd . >/dev/null", "pushd", "# pushd . and [[ a ]]\necho y # <(a)"),
    ("cat <(echo y)", "<(", 'echo "<(echo y)"'),
    ("cat <<<y", "<<<", "cat <<END\n[[ a ]] <<< {a,b} &> f\nEND"),
    ("ls -d . &>/dev/null; wait", "&>", "ls -d . >/dev/null 2>&1 && echo y"),
    ("echo y |& cat", "|&", "false || echo y"),
    ("case a in a) echo 1;& b) echo 2;; esac", ";&", "case a in a) echo 1;; b) echo 2;; esac"),
    ("echo $'y'", "$'", "echo \"$'y'\" 'a$'"),
    ("a=abc; echo ${a:1}", "${a:", "echo ${a:-1} ${a:+2} ${a:=3} ${#a} ${a%/*} ${a##*:}"),
    ("a=abc; cat <<END\n${a/b/c}\nEND", "${a/", "cat <<'END'\n${a/b/c}\nEND"),
    ('a=abc; echo "${a^^}"', "${a^", "echo '${a^^}' \"\\${a^^}\""),
    ("a=b; b=c; echo ${!a}", "${!a}", 'echo "a${!}"'),
    ("echo y >f; echo $(<f)", "$(<", "echo y >f; echo $(cat <f)"),
    ('[ -n "$RANDOM" ] && echo y', "$RANDOM", 'echo $RANDOM_SEED $BASHFUL; [ -n "${UID:-0}" ]'),
    ("echo f.{a,b}", "{a,b}", "echo {} '{a,b}' \"{a,b}\" @{u} {main..next}; a={b,c}"),
    ("echo {1..3}", "{1..3}", "echo {1,'}'"),
    ("echo $((2 ** 3))", "** in $(( ))", "echo $((2 * 3)) '$((2 ** 3))' \"\\$((2 ** 3))\""),
    ('n=1; echo "it\'s $((n--))"', "-- in $(( ))", "n=1; echo $((n - -1))"),
    ("echo y >&f; cat f", ">&", "echo y >&1; n=1; echo y >&$n"),
    ("echo 'echo y' >f.sh; . f.sh", ". f.sh", "echo 'echo y' >f.sh; . ./f.sh"),
    ("echo '\\033[0m'", "echo with \\033", "printf '\\033[0m'"),
    ("echo -e y", "echo -e", "echo y -e"),
    ("echo 'a\\tb'", "echo with \\t", "printf 'a\\tb'; echo 'a'\\t"),
    ("printf -v a y", "printf -v", "printf '%s %%q' -v %q"),
    ("printf '%q' y", "printf %q", "printf '%s' y"),
    ("trap 'echo y' ERR", "trap ERR", "trap 'echo ERR' EXIT"),
    ("set -o errtrace", "set -o errtrace", "set -Eeu"),
    ("echo y | read -r -a a", "read -a", "echo y | read -r a"),
]


def features(script):
    syntax = read_syntax(script)
    return [*bash_features(syntax), *escapes_in_echo(syntax)]


@pytest.mark.parametrize(("script", "feature", "near_miss"), CASES)
def test_what_only_bash_has_is_found(script, feature, near_miss):
    assert features(script)[:1] == [feature]
    assert features(near_miss) == []


def test_pipefail_counts_although_the_newest_dash_has_it():
    assert features("set -euo pipefail") == ["set -o pipefail"]


@pytest.mark.skipif(not (shutil.which("dash") and shutil.which("bash")), reason="needs dash and bash")
@pytest.mark.parametrize(("script", "_feature", "near_miss"), CASES)
def test_the_shells_bear_it_out(script, _feature, near_miss, tmp_path):
    def outcome(shell, text):
        command = [shutil.which(shell), "-ec", text]
        result = subprocess.run(command, cwd=tmp_path, env={"PATH": "/usr/bin:/bin"}, capture_output=True, check=False)
        return result.returncode, result.stdout

    assert outcome("dash", script) != outcome("bash", script)
    assert outcome("bash", script)[0] == 0
    assert outcome("dash", near_miss) == outcome("bash", near_miss)
