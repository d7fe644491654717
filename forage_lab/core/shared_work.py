"""Work that this process shares with worker processes on the other cores.

A worker takes a second to start, so no job waits for one. Whoever needs a result works through
the waiting jobs until it is there, and workers join in once they are ready. They never import the
user's main script, which therefore needs no `if __name__ == "__main__"`.
"""

import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextvars import ContextVar
from queue import Empty, SimpleQueue
from typing import Any, Generic, TypeVar

from forage_lab.core.progress import Progress
from forage_lab.core.workers import core_count, start_workers, tuned_for_bulk_work

Result = TypeVar("Result")

_MOST_WORKERS = 3  # More would only wait for this process.
_JOBS_PER_WORKER = 2  # One to do, and one on its way.


class Job(Generic[Result]):
    def __init__(self, task: Callable[[], Result], work: "SharedWork") -> None:
        self.task, self._work = task, work
        self.outcome = Future[Result]()

    def result(self) -> Result:
        """Until it is there, this process does waiting jobs."""
        while not self.outcome.done() and self._work.do_next():
            pass
        # What failed is done again here, where it succeeds or shows its real cause.
        return self.task() if self.outcome.exception() else self.outcome.result()


class SharedWork:
    def __init__(self) -> None:
        self._waiting = SimpleQueue[Job[Any] | None]()
        self.after_job: Callable[[], None] = lambda: None  # Each that this process has done.

    def add(self, task: Callable[[], Result]) -> Job[Result]:
        """The task must change nothing, since it may run in another process."""
        self._waiting.put(job := Job(task, self))
        return job

    def do_next(self) -> bool:
        """Do the oldest waiting job in this process. Returns whether there was one."""
        try:
            job = self._waiting.get_nowait()
        except Empty:
            return False
        if job:
            try:
                job.outcome.set_result(job.task())
            except Exception as error:  # For whoever asks for this job's result.
                job.outcome.set_exception(error)
            self.after_job()
        return True

    @contextlib.contextmanager
    def workers(self, modules: Sequence[str]) -> Iterator[None]:
        count = min(core_count() - 1, _MOST_WORKERS)
        with contextlib.ExitStack() as stack:
            if count:
                pool = start_workers(count, modules)
                stack.callback(pool.shutdown, kill_workers=True)
                for _ in range(count * _JOBS_PER_WORKER):
                    ready = pool.submit(bool)
                    threading.Thread(target=self._feed, args=(pool, ready), daemon=True).start()
                    stack.callback(self._waiting.put, None)
            yield

    def _feed(self, pool: Executor, ready: Future[bool]) -> None:
        if ready.exception():
            return
        while job := self._waiting.get():
            try:
                job.outcome.set_result(pool.submit(job.task).result())
            except Exception as error:
                job.outcome.set_exception(error)


_shared = ContextVar[SharedWork | None]("shared work", default=None)


@contextlib.contextmanager
def sharing_work(modules: Sequence[str], *, worthwhile: bool = True) -> Iterator[SharedWork]:
    """Workers import `modules` as they start. Within another such block, its workers are used.

    Unless it is `worthwhile`, none is started, and this process does every job.
    """
    if outer := _shared.get():
        yield outer
        return
    work = SharedWork()
    with tuned_for_bulk_work(), contextlib.ExitStack() as stack:
        if worthwhile:
            stack.enter_context(work.workers(modules))
            stack.callback(_shared.reset, _shared.set(work))
        yield work


def results_of(
    tasks: Sequence[Callable[[], Result]], progress: Progress | None = None
) -> list[Result]:
    """Do these tasks, with the help of any workers that `sharing_work` has started."""
    work, results = _shared.get() if len(tasks) > 1 else None, []
    for result in [work.add(task).result if work else task for task in tasks]:
        results.append(result())
        if progress:
            progress(len(results), len(tasks))
    return results
