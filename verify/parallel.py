"""Spreading independent tasks over cores with joblib, or over a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from ..solvers.errors import BadInput, whole
from .user_code import describe_error

Task = TypeVar("Task")
CONNECT_SECONDS = 10


class Outcome(NamedTuple):
    position: int  # of the task
    value: Any
    error: Exception | None


def spread(
    work: Callable[[Task], Any],
    tasks: Sequence[Task],
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Outcome]:
    """Yield each task's outcome as it finishes. A task that fails does not stop the others.

    `jobs` defaults to the number of cores. If a local process dies, the tasks that were still
    open are yielded with that error; a cluster gives a lost worker's tasks to another.
    """
    jobs = None if jobs is None else whole("jobs", jobs)
    if scheduler is not None:
        return _on_cluster(work, tasks, scheduler)
    if jobs == 1 or len(tasks) <= 1:
        return (_attempt(work, *each) for each in enumerate(tasks))
    return _on_cores(work, tasks, jobs)


def _attempt(work: Callable[[Task], Any], position: int, task: Task) -> Outcome:
    try:
        return Outcome(position, work(task), None)
    except BadInput as error:
        return Outcome(position, None, error)
    except Exception as error:
        # The traceback would not survive the journey between processes.
        return Outcome(position, None, RuntimeError(describe_error(error)))


def _on_cores(
    work: Callable[[Task], Any], tasks: Sequence[Task], jobs: int | None
) -> Iterator[Outcome]:
    from concurrent.futures import BrokenExecutor

    from joblib import Parallel, cpu_count, delayed

    workers = min(jobs or cpu_count(), len(tasks))
    parallel = Parallel(workers, return_as="generator_unordered", batch_size=1)
    still_open = set(range(len(tasks)))
    try:
        for outcome in parallel(delayed(_attempt)(work, *each) for each in enumerate(tasks)):
            still_open.remove(outcome.position)
            yield outcome
    except BrokenExecutor:
        died = RuntimeError("a worker process died")
        yield from (Outcome(position, None, died) for position in sorted(still_open))


def _on_cluster(
    work: Callable[[Task], Any], tasks: Sequence[Task], scheduler: str
) -> Iterator[Outcome]:
    try:
        from distributed import Client, as_completed
        from distributed.comm import get_address_host_port
    except ImportError as error:
        raise BadInput("a scheduler needs Dask: pip install distributed") from error
    try:
        get_address_host_port(scheduler)  # a Client that trips over the address hangs on exit
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, NotImplementedError) as error:
        raise BadInput(f"cannot reach the scheduler at {scheduler}: {error}") from error
    with client:
        futures = {
            client.submit(_attempt, work, position, task, pure=False): position
            for position, task in enumerate(tasks)
        }
        for future in as_completed(futures, loop=client.loop):
            try:
                yield future.result()
            except Exception as error:
                yield Outcome(futures[future], None, RuntimeError(describe_error(error)))
