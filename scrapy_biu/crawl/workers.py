"""Running the work on a page in other processes, which may die or be ended without harm.

Each worker is a plain subprocess that runs this module. A thread hands it one task at a time
through its pipes, and watches the clock. A process pool would not do: when one of its processes
dies all of its tasks fail, and it cannot start inside another pool.
"""

import asyncio
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib import import_module
from queue import SimpleQueue
from typing import Any, TypeVar

from scrapy.utils.asyncio import call_later, is_asyncio_available
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.defer import Deferred, DeferredLock

from scrapy_biu.limits import ParseError

T = TypeVar("T")

# Each worker is meant to use one core, so NumPy gets no threads of its own.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_START_TIMEOUTS = (10, 60)  # seconds for each try. The second is for a machine that is just slow
_READY = b"scrapy-biu is ready\n"


class Workers:
    """A pool of processes, each started when first needed. With none, tasks run in place."""

    def __init__(self, count: int, timeout: float | None) -> None:
        self._timeout = timeout
        self._threads = ThreadPoolExecutor(count, "scrapy-biu") if count else None
        self._processes: dict[int, subprocess.Popen[bytes]] = {}  # by thread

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
        while self._processes:
            _end(self._processes.popitem()[1])

    def _run_on_thread(self, function: Callable[..., T], args: tuple[Any, ...]) -> T:
        thread = threading.get_ident()
        # A process that died between two tasks is not the fault of the next one.
        if thread not in self._processes or self._processes[thread].poll() is not None:
            self._processes[thread] = _start(function.__module__)
        process: Any = self._processes[thread]
        task = pickle.dumps((function, args))
        started = time.monotonic()
        try:
            with _killed_after(self._timeout, process):
                pickle.dump(task, process.stdin)
                process.stdin.flush()
                result: T | Exception = pickle.loads(pickle.load(process.stdout))
        except (OSError, EOFError, pickle.UnpicklingError):
            _end(process)
            if self._timeout and time.monotonic() - started >= self._timeout:
                message = f"page took more than {self._timeout:g} seconds (BIU_TIMEOUT)"
                raise ParseError(message, "timeout") from None
            raise ParseError("its worker died, perhaps for lack of memory", "worker_died") from None
        if isinstance(result, Exception):
            raise result
        return result


def _start(module: str) -> subprocess.Popen[bytes]:
    """A worker that has imported the module, so that this is not on the first page's clock."""
    for timeout in _START_TIMEOUTS:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            # Signals to the crawl's group must not reach it. Windows has a flag of its own.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        with _killed_after(timeout, process):
            if any(line.endswith(_READY) for line in process.stdout or ()):
                return process
        _end(process)
    raise ParseError("its worker did not start", "worker_died")


def _end(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), process:  # this closes its pipes, and waits for it
        process.kill()


@contextmanager
def _killed_after(seconds: float | None, process: subprocess.Popen[bytes]) -> Iterator[None]:
    timer = threading.Timer(seconds or threading.TIMEOUT_MAX, process.kill)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


class Lock:
    """A lock for `async with`, on any of the event loops that Scrapy runs on."""

    def __init__(self) -> None:
        self._lock = DeferredLock()

    async def __aenter__(self) -> None:
        await maybe_deferred_to_future(self._lock.acquire())

    async def __aexit__(self, *error: object) -> None:
        # Twisted would run the next in line inside `release`, and so overflow the stack.
        call_later(0, self._lock.release)


async def _finished(future: Future[T]) -> T:
    """Wait for a thread's result, with any of the event loops that Scrapy runs on."""
    if is_asyncio_available():
        return await asyncio.wrap_future(future)
    from twisted.internet import reactor

    done: Deferred[Future[T]] = Deferred()
    future.add_done_callback(lambda _: reactor.callFromThread(done.callback, future))
    return (await done).result()


# What follows runs in the workers.


def _serve(module: str) -> None:
    # A service manager signals every process, but the crawl still finishes its pages.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing that is printed is taken for a result
    tasks: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_receive, args=[tasks], daemon=True).start()
    import_module(module)
    results.write(_READY)
    while True:
        results.flush()
        pickle.dump(_outcome(tasks.get()), results)


def _receive(tasks: SimpleQueue[bytes]) -> None:
    """Queue the tasks. The pipe closes when the crawl ends or is killed, and that ends us."""
    try:
        while True:
            tasks.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _outcome(task: bytes) -> bytes:
    """The pickled result of a task, or its exception."""
    try:
        function, args = pickle.loads(task)
        return pickle.dumps(function(*args))
    except Exception as error:
        with suppress(Exception):  # not every exception survives pickling
            return pickle.dumps(pickle.loads(pickle.dumps(error)))
        return pickle.dumps(RuntimeError(repr(error)))


if __name__ == "__main__":
    _serve(sys.argv[1])
