from tests.chaos.storm import storm


def test_a_short_storm_breaks_no_promise(own_cluster, tmp_path):
    report = storm(own_cluster, runs=24, groups=3, seed=1, logs=tmp_path)

    assert not any(report.violations.values()), report.violations
    assert set(report.started) == {"run", "job", "lock"}
    assert report.later_attempts
    assert all(report.claims.values()), report.claims
    assert {"pause", "promotion", "edit of a limit"} <= set(+report.deeds)
    assert {"kill_operator", "freeze_operator", "restart_api_server"} <= set(+report.faults)
    assert {"reboot_node", "reboot_and_forget", "strip_gates"} <= set(+report.faults)
    assert {"kill_lock_client", "unlist_namespace", "delete_namespace"} <= set(+report.faults)
