"""Sharing work among processes that do not outlive the program that started them."""

import atexit
import contextlib
import gc
import importlib
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

import psutil

from forage_lab.core.errors import ForageLabError
from forage_lab.core.progress import Progress

Result = TypeVar("Result")

_CHECK_EVERY_S = 0.2
_DECIDE_EVERY_S = 0.05
_SHORTEST_TASK_S = 0.001  # Windows gives a short one no time at all.
# The matrices are small, so further threads would only spin and take the workers' cores.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
OBJECTS_PER_COLLECTION = 500_000  # At Python's 700, collecting garbage takes a fifth of the time.
_THREAD_SWITCH_S = 0.0002  # At Python's 5 ms, a worker waits long to hand over a result.
WORTH_A_WORKER_S = 3.0  # Of work that is left. Starting a worker takes a second or two.


def _end_with(parent_id: int) -> None:
    """End this process as soon as the parent has ended."""

    def watch() -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            parent = psutil.Process(parent_id)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_CHECK_EVERY_S)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextlib.contextmanager
def tuned_for_bulk_work() -> Iterator[None]:
    """Python collects garbage seldom, and soon attends to the threads that feed workers."""
    threshold, interval = gc.get_threshold(), sys.getswitchinterval()
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    sys.setswitchinterval(_THREAD_SWITCH_S)
    try:
        yield
    finally:
        gc.set_threshold(*threshold)
        sys.setswitchinterval(interval)


@tuned_for_bulk_work()
def share_out(
    tasks: Sequence[Callable[[], Result]],
    jobs: int | None,
    progress: Progress,
    *,
    may_break_off: bool = False,
) -> list[Result]:
    """The results of tasks of similar length, in order, from up to `jobs` cores or from all.

    This process works through them, and a worker joins it whenever the time that they are taking
    shows that one more is worth starting. After an error or Ctrl+C, the workers finish the tasks
    that they have begun, unless they `may_break_off`.
    """
    waiting, results = deque(enumerate(tasks)), dict[int, Result]()
    workers: list[Any] = []
    most = min(len(tasks) - 2, (jobs or core_count()) - 1) if len(tasks) > 2 else 0
    # Unlike the wall clock, this one is not misled by a busy computer.
    began, done_here, all_taken = time.process_time(), 0, threading.Event()

    def do_next(run: Callable[[Callable[[], Result]], Result]) -> None:
        try:
            index, task = waiting.popleft()
        except IndexError:  # Another thread took the last.
            return
        results[index] = run(partial(_tidily, task))

    def seconds_left() -> float:
        each = max((time.process_time() - began) / max(done_here, 1), _SHORTEST_TASK_S)
        return each * (len(waiting) - 1)

    def feed_worker(number: int) -> None:
        while seconds_left() < number * WORTH_A_WORKER_S:
            if all_taken.wait(_DECIDE_EVERY_S):
                return
        try:
            with start_workers(1) as worker:
                workers.append(worker)
                while waiting:
                    do_next(lambda task: worker.submit(task).result())
        except BrokenExecutor as error:
            raise ForageLabError(
                "A worker process stopped, perhaps for lack of memory. Close other programs, or "
                "use fewer cores with --jobs."
            ) from error
        finally:
            waiting.clear()

    with ThreadPoolExecutor(most + 1) as threads:
        try:
            feeders = [threads.submit(feed_worker, number) for number in range(1, most + 1)]
            while waiting:
                do_next(lambda task: task())
                done_here += 1
                progress(len(results), len(tasks))
            all_taken.set()
            for feeder in feeders:
                feeder.result()
        except BaseException:
            waiting.clear()
            all_taken.set()
            for worker in workers if may_break_off else ():
                worker.shutdown(kill_workers=True)
            raise
    if len(results) > done_here:
        progress(len(results), len(tasks))
    return [results[index] for index in range(len(tasks))]


def _tidily(task: Callable[[], Result]) -> Result:
    result = task()
    gc.collect(0)  # A session leaves few objects, but megabytes.
    return result


def core_count() -> int:
    from joblib.externals import loky  # Slow to import, and small runs do without.

    return loky.cpu_count()


def start_workers(count: int, modules: Sequence[str] = ()) -> Any:
    """An executor whose workers import `modules` as they start, but never the user's script."""
    from joblib.externals import loky

    return loky.ProcessPoolExecutor(
        count, initializer=_prepare, initargs=(os.getpid(), modules), env=ONE_THREAD
    )


def _prepare(parent_id: int, modules: Sequence[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to deal with.
    _end_with(parent_id)
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    for module in modules:
        importlib.import_module(module)
    gc.freeze()  # Between jobs the pool collects garbage, and need not go through the modules.
    atexit.register(gc.freeze)  # Nor need Python at the end, which the parent waits for.
