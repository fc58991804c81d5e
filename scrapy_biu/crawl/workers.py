"""Running the work on a page in other processes, which may die or be ended without harm.

When one process of a loky executor dies, all of that executor's tasks fail. So each worker has an
executor of its own, and a thread that hands it one task at a time and watches the clock.
"""

import asyncio
import os
import pickle
import shutil
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, TypeVar

from scrapy.utils.asyncio import is_asyncio_available
from twisted.internet.defer import Deferred

from scrapy_biu.limits import ParseError

T = TypeVar("T")

# Each worker is meant to use one core, so NumPy gets no threads of its own.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_WATCH_INTERVAL = 0.5  # seconds


class Workers:
    """A pool of processes, each started when first needed. With none, tasks run in place."""

    def __init__(self, count: int, timeout: float | None) -> None:
        self._timeout = timeout
        self._threads = ThreadPoolExecutor(count, "scrapy-biu") if count else None
        self._workers: dict[int, _Worker] = {}  # by thread

    async def run(self, function: Callable[..., T], *args: Any) -> T:
        """Call a function of a module. Its arguments and its result must pickle.

        Raises `ParseError` if the worker dies or runs past the timeout, or what the function does.
        """
        if self._threads is None:
            return function(*args)
        return await _finished(self._threads.submit(self._run_on_thread, function, args))

    def close(self) -> None:
        """Drop the tasks that have not begun, wait for the others, and end the processes."""
        if self._threads is not None:
            self._threads.shutdown(cancel_futures=True)
        while self._workers:
            self._workers.popitem()[1].end()

    def _run_on_thread(self, function: Callable[..., T], args: tuple[Any, ...]) -> T:
        worker = self._workers.setdefault(threading.get_ident(), _Worker())
        try:
            return worker.run(function, args, self._timeout)
        except TimeoutError:
            worker.end()
            message = f"page took more than {self._timeout:g} seconds (BIU_TIMEOUT)"
            raise ParseError(message, "timeout") from None
        except BrokenExecutor:
            worker.end()
            raise ParseError("its worker died, perhaps for lack of memory", "worker_died") from None


class _Worker:
    """One process. After `end`, the next task starts a new one.

    Tasks and results go through a file. A process that is killed halfway through a long message
    would leave the executor waiting on its pipe for ever.
    """

    def __init__(self) -> None:
        self._executor: Any = None
        self._pid = 0
        self._folder = Path()

    def run(self, function: Callable[..., T], args: tuple[Any, ...], timeout: float | None) -> T:
        # A process that died between two tasks is not the fault of the next one.
        if self._executor is not None and not _is_running(self._pid):
            self.end()
        if self._executor is None:
            self._start(function.__module__)
        file = self._folder / "task"
        _put((function, args), file)
        self._executor.submit(_run_task, file).result(timeout)
        result: T = _get(file)
        return result

    def end(self) -> None:
        if self._executor is not None:
            self._executor.shutdown(kill_workers=True)
            self._executor = None
            shutil.rmtree(self._folder, ignore_errors=True)

    def _start(self, module: str) -> None:
        from loky import ProcessPoolExecutor  # type: ignore[import-untyped]

        self._folder = Path(mkdtemp(prefix="scrapy-biu-"))
        (self._folder / "task").touch()
        self._executor = ProcessPoolExecutor(
            1, initializer=_set_up_process, initargs=(os.getpid(), self._folder), env=_ONE_THREAD
        )
        # Waiting here keeps the start and the task's imports off the first page's clock.
        self._pid = self._executor.submit(_get_ready, module).result()


def _put(message: object, file: Path) -> None:
    # A pickle says where it ends, so the file is not emptied first: that would flush it to disk.
    with file.open("r+b") as stream:
        pickle.dump(message, stream)


def _get(file: Path) -> Any:
    with file.open("rb") as stream:
        return pickle.load(stream)


def _is_running(pid: int) -> bool:
    import psutil

    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def _finished(future: Future[T]) -> T:
    """Wait for a thread's result, with any of the event loops that Scrapy runs on."""
    if is_asyncio_available():
        return await asyncio.wrap_future(future)
    from twisted.internet import reactor

    done: Deferred[Future[T]] = Deferred()
    future.add_done_callback(lambda _: reactor.callFromThread(done.callback, future))
    return (await done).result()


# What follows runs in the workers.


def _get_ready(module: str) -> int:
    """Import the module of the coming task, and give this process's id."""
    import_module(module)
    return os.getpid()


def _run_task(file: Path) -> None:
    function, args = _get(file)
    _put(function(*args), file)


def _set_up_process(parent: int, folder: Path) -> None:
    # Ctrl-C reaches every process of the terminal, but the crawl still finishes its pages.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=(parent, folder), daemon=True).start()


def _end_with(parent: int, folder: Path) -> None:
    """A crawl that is killed cannot end its workers, so each watches for that."""
    while _is_running(parent):
        time.sleep(_WATCH_INTERVAL)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)
