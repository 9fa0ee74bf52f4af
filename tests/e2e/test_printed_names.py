"""logs and cancel take a job, a leg or a group, with real pods."""

from hack.harness.space import script
from onelane.kube.kinds import GROUPS
from tests.support.locks import submitters_kubeconfig
from tests.unit.cli.program import in_process


def test_logs_and_cancel_of_one_job_in_a_protected_group(operator, space, journal, monkeypatch, capsys, tmp_path):
    onelane = in_process(monkeypatch, capsys, "--kubeconfig", submitters_kubeconfig(space, tmp_path))
    for name in ("prod", "db"):
        space.declare(name, protected=True)
    train = script("echo leg ${{ matrix.n }}", strategy={"matrix": {"n": ["a", "b"]}})
    deploy = journal.job("deploy", hold=True, concurrency="prod")
    deploy["steps"][0]["run"] = "echo shipping\n" + deploy["steps"][0]["run"]
    space.create("run", jobs={"train": train, "deploy": deploy})
    journal.wait_for("start deploy")
    for leg in ("train[0]", "train[1]"):
        space.finished("run", leg)
    space.wait("prod", kind=GROUPS, holder="run/deploy")

    assert onelane("logs", "run/train[1]").out == "[train[1]/step-1] leg b\n"
    assert onelane("logs", "run", "--job", "run/train").out.count("leg") == 2
    assert "did you mean train?" in onelane("logs", "run", "--job", "trian").err
    assert "are train[0] to train[1]" in onelane("logs", "run", "--job", "train[2]").err
    of_group = onelane("logs", "prod")
    assert (of_group.out, "held by run/deploy" in of_group.err) == ("[deploy/step-1] shipping\n", True)

    assert onelane("cancel", "run/deploy").out.endswith("This interrupts deploy in a protected group.\n")
    assert space.finished("run", "deploy")["reason"] == "CanceledByUser"
    for group in ("db", "plain"):
        lock = onelane("lock", group).out.strip()
        assert ("protected group" in onelane("cancel", lock).out) == (group == "db")
