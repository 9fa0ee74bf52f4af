"""What `onelane lock` refuses before it asks any cluster."""

import pytest

REFUSED = [
    (["db", "psql", "-h", "host"], 2, "'psql' follows 'db'; if that is the command, put -- before it"),
    (["db", "--reason", "x", "terraform", "apply", "-auto-approve"], 2, "put -- before it"),
    (["db", "cache", "sh", "deploy.sh"], 2, "'sh' follows 'cache'; if that is the command, put -- before it; if it is"),
    (["db", "./deploy.sh"], 2, "'./deploy.sh' follows 'db'"),
    (["db", "cache", " DB", "--", "true"], 2, "GROUP: 'DB' is listed twice"),
    ([*"123456789", "--", "true"], 2, "GROUP: a list takes 1 to 8 groups, not 9"),
    (["db", "--weight", "0"], 2, "--weight: must be a whole number above 0 or all, not '0'"),
    (["db", "cache", "--weight", "${{ 2 }}"], 2, "--weight: must be a whole number"),
    (["db", "--priority", "high"], 2, "--priority: must be a whole number"),
    (["db", "--"], 2, "no command follows --"),
    (["db", "--", "no-such-program"], 127, "'no-such-program': command not found"),
    (["db", "--", __file__], 126, "cannot be executed"),
    (["db", "--for", "1h", "--", "true"], 2, "--for is for a lock without a command"),
    (["db", "--for", "0"], 2, "--for must be above 0"),
    (["db", "--timeout", "soon"], 2, "--timeout: 'soon' is not a duration"),
    (["db", "--queue", "max", "--cancel-in-progress"], 2, "--cancel-in-progress: it cannot be true with queue: max"),
    (["db", "--group-namespace", ""], 2, "--group-namespace: '' is not the name of a namespace"),
    (["db", "--reason", "x" * 301], 2, "--reason: string should have at most 300 characters"),
    (["db", "--name", "No"], 2, "'No' cannot be a run's name"),
    ([" "], 2, "GROUP: the group comes out empty"),
    (["caf\udce9"], 2, "GROUP: this is not text in your locale's encoding"),
]


@pytest.mark.parametrize(("args", "code", "words"), REFUSED, ids=[words[:30] for _, _, words in REFUSED])
def test_a_slip_is_named_and_takes_no_lock(onelane, args, code, words):
    result = onelane("lock", *args)
    assert (result.code, result.out) == (code, "")
    assert words in result.err
