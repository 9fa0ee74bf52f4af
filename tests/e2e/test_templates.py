"""podTemplate and stepTemplate on real pods."""

from hack.harness.space import IMAGE, script


def test_a_merged_template_runs_under_restricted_pod_security_with_a_read_only_root(operator, space):
    space.kubectl("label", "namespace", space.namespace, "pod-security.kubernetes.io/enforce=restricted")
    pod = {
        "metadata": {"labels": {"team": "${{ vars.team }}"}},
        "spec": {
            "securityContext": {"runAsNonRoot": True, "runAsUser": 1000, "seccompProfile": {"type": "RuntimeDefault"}}
        },
    }
    step = {
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "capabilities": {"drop": ["ALL"]},
            "readOnlyRootFilesystem": True,
        },
        "env": [{"name": "TEAM", "value": "${{ vars.team }}"}],
    }
    job = {
        "podTemplate": {
            "spec": {
                "securityContext": {"runAsUser": 2000},
                "volumes": [{"name": "workspace", "emptyDir": {"medium": "Memory"}}],
            }
        },
        "stepTemplate": {"env": [{"name": "NOTE", "value": "$(TEAM) $${{ inputs.note }}"}]},
        "steps": [
            {"run": 'id -u > "$ONELANE_WORKSPACE/user"; touch /file', "shell": "sh {0}", "continueOnError": True},
            {
                "id": "report",
                "run": 'echo "seen=$(cat user) $(stat -f -c %T .) $NOTE" >> "$GITHUB_OUTPUT"',
                "workingDir": "${ONELANE_WORKSPACE}",
            },
        ],
        "outputs": {"seen": "${{ steps.report.outputs.seen }}"},
    }
    values = {"vars": {"team": "billing"}, "inputs": {"note": "$(TEAM)"}}
    space.create("run", podTemplate=pod, stepTemplate=step, jobs={"main": job}, **values)

    assert space.endings("run") == ["Succeeded"]
    assert "Read-only file system" in space.logs("run")
    assert space.status("run", "main")["outputs"] == {"seen": "2000 tmpfs billing $$(TEAM)"}
    assert space.pods("run")[0]["metadata"]["labels"]["team"] == "billing"


def test_a_sidecar_serves_the_steps_and_holds_up_neither_result_nor_group(operator, space, journal):
    def container(name, text, **more):
        mounts = [{"name": "workspace", "mountPath": "/work"}, {"name": "journal", "mountPath": "/journal"}]
        return {"name": name, "image": IMAGE, "command": ["sh", "-c", text], "volumeMounts": mounts, **more}

    # As PID 1 without a trap it ignores SIGTERM, and so lives until it is released.
    serving = "httpd -p 8080 -h /work; until [ -e /journal/release-all ]; do sleep 0.2; done; exit 1"
    containers = [
        container("fetch", "echo hello > /work/page"),
        container("server", serving, restartPolicy="Always"),
    ]
    pod = {"spec": {"initContainers": containers, "terminationGracePeriodSeconds": 86400}}
    fetching = "until wget -qO- http://127.0.0.1:8080/page 2>/dev/null; do sleep 0.2; done"
    in_line = {"group": "g", "queue": "max"}
    space.create("good", concurrency=in_line, podTemplate=pod, jobs={"main": journal.script(fetching)})
    failing = journal.script("", steps=[{"run": "false"}, {"run": "true"}])
    space.create("bad", concurrency=in_line, podTemplate=pod, jobs={"main": failing})
    space.create("next", concurrency=in_line, jobs={"main": script("true")})

    assert space.endings("good", "bad", "next") == ["Succeeded", "StepFailed", "Succeeded"]
    assert space.logs("good") == "hello\n"
    (pod,) = space.pods("good")
    assert "running" in pod["status"]["initContainerStatuses"][1]["state"]
