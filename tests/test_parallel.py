import os

import pytest

from proxlemma.solvers import BadInput
from proxlemma.verify import verify_claims
from proxlemma.verify.parallel import spread

CLAIMS = ["young-step-printed", "sum-of-squares", "svrg-variance", "prox-step", "gd-pl", "gd-rate"]


@pytest.fixture(scope="module")
def in_one_process():
    return verify_claims(*CLAIMS, seed=5, jobs=1).to_dict()


def test_findings_do_not_depend_on_the_number_of_jobs(in_one_process):
    assert verify_claims(*CLAIMS, seed=5, jobs=2).to_dict() == in_one_process


def test_a_failed_task_does_not_stop_the_others():
    outcomes = sorted(spread(lambda x: 1 / x, [1, 0, 2], jobs=2))
    assert [each.value for each in outcomes] == [1, None, 0.5]
    assert "ZeroDivisionError" in str(outcomes[1].error)


def test_a_dead_process_leaves_every_task_accounted_for():
    outcomes = sorted(spread(lambda x: os._exit(1) if x == 2 else x, [0, 1, 2], jobs=2))
    assert [each.position for each in outcomes] == [0, 1, 2]
    assert "died" in str(outcomes[2].error)


def test_a_cluster_gives_the_same_findings_when_a_worker_is_killed(in_one_process):
    distributed = pytest.importorskip("distributed", reason="Dask is an optional extra")
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", silence_logs=50, **options) as cluster:
        victims = [cluster.workers[0].pid]

        def kill_a_worker(name):
            if victims:
                os.kill(victims.pop(), 9)

        run = verify_claims(
            *CLAIMS, seed=5, scheduler=cluster.scheduler_address, on_done=kill_a_worker
        )
    assert not victims
    assert run.to_dict() == in_one_process


def test_a_malformed_scheduler_address_is_bad_input():
    pytest.importorskip("distributed", reason="Dask is an optional extra")
    with pytest.raises(BadInput, match="cannot reach the scheduler"):
        list(spread(abs, [1], scheduler="nonsense://"))
