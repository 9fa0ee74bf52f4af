"""In these scripts § stands for a value, and `show` prints each of its arguments followed by a NUL."""

import contextlib
import random

import pytest

from onelane.plan.script import ScriptError, Value, build_command

SHOW = "show() { printf '%s\\0' \"$@\"; }\n"
FRAGMENTS = [
    *"'\"\\`$(){}[]<>|&;#*?!~%=- \t\n\r\x01\x7f\x81aZ0é日😀",
    *["$(touch hit)", "`touch hit`", "; touch hit;", "a[$(touch hit)]", "$HOME", "${{ 1 }}", "\nEOF\n", "\\\n", "%s"],
]

# A script, and the one word that it shows.
POSITIONS = [
    ("show §", "§"),
    ("show a§b", "a§b"),
    ('show "§"', "§"),
    ("show '§'", "§"),
    ("show 'a\"§\"b'", 'a"§"b'),
    ("show \"a'§'b\"", "a'§'b"),
    ("show §'§'\"§\"", "§§§"),
    ('show "\\"§"', '"§'),
    ("show \\'§", "'§"),
    ("# it's a comment\nshow §", "§"),
    ("show § # it's \"§\n", "§"),
    ("show a#'§'", "a#§"),
    ("show $(:)#'§'", "#§"),
    ("show ${#}'§'", "0§"),
    ("show \\\n  §", "§"),
    ('x=§; show "$x"', "§"),
    ('export x=§; show "$x"', "§"),
    ('f() { local x=§; show "$x"; }; f', "§"),
    ('x=1; show "$x§"', "1§"),
    ("show \\§", "§"),
    ("show \\\\§", "\\§"),
    ('show "\\§"', "\\§"),
    ("show '\\§'", "\\§"),
    ("show $§", "$§"),
    ('show "$§"', "$§"),
    ("show '$§'", "$§"),
    ("show a[§]=1", "a[§]=1"),
    ('show "$(printf %s. §)"', "§."),
    ('show "$(printf %s. "$(printf %s. \'§\')")"', "§.."),
    ('show "$( (:) ; printf %s. § )§"', "§.§"),
    ('show "$(: # )"\nprintf %s. §)"', "§."),
    ('show "$(case a in a) printf %s. §;; esac)§"', "§.§"),
    ("show \"$(case a in (b) ;; a|esac) printf %s. '§';; esac)§\"", "§.§"),
    ('show "$(case a\nin\n a) case b in b) printf %s. §; esac\nesac)\'§"', "§.'§"),
    ('show "$(if :; then case a in a) printf %s. §;; esac; fi)§"', "§.§"),
    ('show "$(echo case a in a)\'§"', "case a in a'§"),
    ('x=`printf %s. §`; show "$x"', "§."),
    ("show \"`printf %s. § '§'`§\"", "§.§.§"),
    ('show "`printf %s. \\"§\\"`"', "§."),
    ('x=`printf %s. "\\`printf %s. §\\`"`; show "$x"', "§.."),
    ("show ${unset:-§}", "§"),
    ('show "${unset:-§}"', "§"),
    ('show "${unset:-"a §"}"', "a §"),
    ("show ${unset:-'a §'}", "a §"),
    ("show \"${unset:-'a'}§\"", "'a'§"),
    ('show "${unset:-${unset:-§}}"', "§"),
    ('x=§.; show "${x#§}"', "."),
    ("case § in §) show same;; esac", "same"),
    ("[ § = § ] && show same", "same"),
    ("show $((1 << (2)))'§'", "4§"),
    (": <<EOF\nit's\nEOF\nshow §", "§"),
    (": <<-'A' <<\"B\"\n\t\"$(\n\tA\n'\nB\nshow §", "§"),
    (": <<EOF\na\\\nEOF\n'\nEOF\nshow §", "§"),
    ("show '§' <<EOF\n\"\nEOF", "§"),
    ('show "$(cat <<EOF\na\nEOF\n)§"', "a§"),
]
BASH_POSITIONS = [
    ("show $'a\\t§\\t'", "a\t§\t"),
    ("show $'\\'§'", "'§"),
    ("show $'\\§'", "\\§"),
    ('show $"§"', "§"),
    ('x=(a § # it\'s\n [5]=§); show "${x[1]}${x[5]}"', "§§"),
    ('declare -a x=(§); show "${x[0]}"', "§"),
    ('x[1 + 1]=§; show "${x[2]}"', "§"),
    ('x=a; show "${x/a/§}"', "§"),
    ("[[ § == § && 1 -eq 1 ]] && show same", "same"),
    ("[[ a =~ (#|a) && § == '§' ]] && show same", "same"),
    ('IFS= read -rd "" x < <(show §); show "$x"', "§"),
    ('IFS= read -rd "" x <<< § || show "$x"', "§\n"),
    ('show "$((:) ; printf %s. §)"', "§."),
    ('show "$(function f { case a in a) printf %s. §;; esac; }; f)§"', "§.§"),
    ('printf -v x %s §; show "$x"', "§"),
]
# With 2 for each value, these show 2.
NUMBER_POSITIONS = ["show $((§))", 'show "$((4 - (§)))"', "x=1; show $(($x§ - 10))", "show $((${unset:-§}))"]
BASH_NUMBER_POSITIONS = [
    "show $[§]",
    "((x = §)); show $x",
    "for ((x = §; x < 3; x++)); do show $x; done",
    'let "x = §"; show $x',
    "if command let x=§; then show $x; fi",
    "[[ § -eq 2 ]] && show 2",
    "[[ -n a &&\n ( 1 -lt '§' ) ]] && show 2",
    "x=(0 1 2); show ${x[§]}",
    'x=012; show "${x:§}"',
    'x=2222; show "${x:0:§ - 1}"',
    "x[0 + §]=a; show ${!x[@]}",
    "x=([§]=a); show ${!x[@]}",
    "declare -i x=§; show $x",
    "f() { x=§; }; declare -i x; f; show $x",
    "x=(0 1 9); unset 'x[§]'; show ${#x[@]}",
    "show {2..§}",
    "show 2 2>&1 >&§",
]


def awkward_values(seed, count):
    chance = random.Random(seed)
    return ["", *FRAGMENTS, *("".join(chance.choices(FRAGMENTS, k=chance.randint(2, 8))) for _ in range(count))]


def assert_each_value_comes_back(image, script, word, shell=None):
    values = awkward_values(script, 25)
    done = image.run(
        SHOW + f"{script}\n" * len(values), *(value for value in values for _ in range(script.count("§"))), shell=shell
    )
    assert done.stdout.split("\0")[:-1] == [word.replace("§", value) for value in values], (script, done.stderr)
    assert not list(image.workspace.iterdir())


def command_for(script, text, shell=None):
    before, after = script.split("§")
    return build_command([before, Value(text), after], shell=shell, continue_on_error=False)


def test_any_value_comes_back_as_one_word_wherever_it_stands(image):
    for script, word in POSITIONS:
        assert_each_value_comes_back(image, script, word)


def test_any_value_comes_back_from_bashs_own_syntax(bash_image):
    for script, word in BASH_POSITIONS:
        assert_each_value_comes_back(bash_image, script, word, "bash")


def test_a_value_comes_back_from_constructs_nested_at_random(image):
    chance = random.Random(1)

    def word(depth):
        if depth == 0:
            return chance.choice(["§", '"§"', "'§'"])
        return chance.choice(
            [
                '"$(printf %s @)"',
                '"$(: "\'" # ")\nprintf %s @)"',
                '"$(case a in b) ;; a) printf %s @;; esac)"',
                '"$( (printf %s @) )"',
                '"$(: <<E\n\'\nE\nprintf %s @)"',
                "${unset:-@}",
                "''@\"\"",
            ]
        ).replace("@", word(depth - 1))

    values = [f"{value}." for value in awkward_values(1, 50)]
    done = image.run(SHOW + "".join(f"show {word(chance.randint(1, 4))}\n" for _ in values), *values)

    assert done.stdout.split("\0")[:-1] == values, done.stderr


def test_digits_work_in_arithmetic(image):
    for script in NUMBER_POSITIONS:
        assert image.run(SHOW + script, "2").stdout == "2\0", script


def test_digits_work_where_bash_evaluates_numbers(bash_image):
    for script in BASH_NUMBER_POSITIONS:
        assert bash_image.run(SHOW + script, "2", shell="bash").stdout == "2\0", script


@pytest.mark.parametrize("script", NUMBER_POSITIONS + BASH_NUMBER_POSITIONS)
def test_arithmetic_refuses_all_but_digits(script):
    for text in ("a[$(touch hit)]", "name", "1\n", "", None):
        with pytest.raises(ScriptError, match=r"only digits.*env"):
            command_for(script, text)


@pytest.mark.parametrize(
    "script",
    ["read -r §", "unset §", "printf -v § a", "[[ -v § ]]", "test -v §", "declare §=1", "local -n x=§", "local -a x=§"],
)
def test_a_name_that_bash_would_evaluate_must_be_plain(script):
    assert command_for(script, "name").variables
    with pytest.raises(ScriptError, match="env"):
        command_for(script, "a[$(touch hit)]")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("EOF\n§ '§' \"§\" $§ \\§ $x§ ${unset:-§}", "§ '§' \"§\" $§ \\§ 1§ §\n"),
        ("'EOF'\n§ $x§ \\§", "§ $x§ \\§\n"),
        ("-\\EOF\n\t§", "§\n"),
    ],
)
def test_a_here_document_takes_a_harmless_value(image, body, expected):
    done = image.run(f"x=1; cat <<{body}\nEOF", *["v1.2/a-b"] * body.count("§"))

    assert done.stdout == expected.replace("§", "v1.2/a-b")


@pytest.mark.parametrize("delimiter", ["EOF", "'EOF'"])
@pytest.mark.parametrize("text", ["a\nEOF\ntouch hit", "$(id)", "it's", None])
def test_a_here_document_refuses_any_other_value(delimiter, text):
    with pytest.raises(ScriptError, match=r"line 2 .* here-document.*env"):
        command_for(f"cat <<{delimiter}\n§\nEOF", text)


@pytest.mark.parametrize(
    ("script", "text", "shell"),
    [
        ("cat <<'EOF'\n§\ntouch hit\nEOF", "EOF", None),
        ("cat <<-'EOF'\n\tEOF§\ntouch hit\nEOF", "", None),
        ("cat <<EOF\n$((§))\nEOF", "name", None),
        ("cat <<§\nEOF", "EOF", None),
        ("x=$(cat <<EOF\nEOF)\necho '§'", "a", None),
        ("x=$(cat <<EOF)\n§\nEOF", "a", None),
        ("echo ${§}", "TOKEN", None),
        ("echo `echo \\§`", "a", None),
        ("echo `echo $§`", "a", None),
        ("echo \"${x:-'§'}\"", "a", None),
        ("echo $'\\'' §", "a", "sh"),
        ("print('\\§')", "n", "python"),
    ],
)
def test_even_a_harmless_value_is_refused_where_it_would_not_stay_text(script, text, shell):
    with pytest.raises(ScriptError, match="env"):
        command_for(script, text, shell)


def test_a_secret_travels_only_by_variable():
    assert command_for("login '§'", None).variables == {"ONELANE_VALUE_1": 1}


def test_a_value_in_a_comment_goes_nowhere():
    command = command_for("# §", "a\ntouch hit")

    assert not command.variables
    assert "touch" not in command.argv[-1]


@pytest.mark.parametrize(
    ("script", "text", "complaint"),
    [
        ("echo §", "a\0", "NUL"),
        ("echo \0 §", "a", "NUL"),
        ("echo §", "\ud800", "Unicode"),
        ("echo §", "é" * 65536, "128 KiB"),
        ("é" * 65530 + "§", "a", "128 KiB"),
        ("$(" * 1000 + "§", "a", "nested"),
        ("x=(" * 1000 + "§", "a", "nested"),
    ],
    ids=range(7),
)
def test_what_no_process_can_be_given_is_refused(script, text, complaint):
    with pytest.raises(ScriptError, match=complaint):
        command_for(script, text)


def test_values_that_are_too_large_together_are_refused():
    with pytest.raises(ScriptError, match="1 MiB"):
        build_command([Value("a" * 100_000)] * 11, shell=None, continue_on_error=False)


def test_the_longest_script_and_value_that_are_accepted_do_run(image):
    longest = 128 * 1024 - 1
    value = "v" * (longest - len("ONELANE_VALUE_1="))
    padding = "#" * (longest - len(command_for("echo § ", value).argv[-1]))

    assert image.run(f"echo § {padding}", value).stdout == f"{value}\n"


def test_any_script_is_either_refused_or_never_holds_an_awkward_value():
    chance = random.Random(2)
    syntax = [*"'\"\\`$(){}[]<>|&;# \n", "$(", "${x", "$((", "<<", "<<'E'\n", "E\n", "case a in ", "esac", "x=(", "[[ "]
    accepted = 0
    for _ in range(5000):
        parts = chance.choices([*syntax, *[Value("a b!")] * 3], k=chance.randint(1, 20))
        with contextlib.suppress(ScriptError):
            script = build_command(parts, shell=None, continue_on_error=False).argv[-1]
            assert "a b!" not in script
            assert "\0" not in script
            accepted += 1
    assert accepted > 2500
