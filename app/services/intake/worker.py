"""A worker process: runs pickled calls from its parent, one at a time, until the pipe closes."""

import gc
import pickle
import signal
import struct
import sys
from collections.abc import Callable
from typing import Any

from app.analysis.text import BadInput
from app.services.intake.jobs import Early, RedactionFailed
from app.services.intake.snapshot import Snapshot

JOB_SECONDS = 120
LENGTH = struct.Struct("!I")
_alarm = getattr(signal, "alarm", int)  # Windows has none


class JobFailed(Exception):
    """Names only the class of what was raised, since its message may hold report text."""


def frame(message: object) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(data)) + data


def serve() -> None:
    # Ctrl-C reaches the whole process group, and the parent still has requests to finish.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # end quietly if the parent was killed
    source = sys.stdin.buffer
    snapshot: Any = None
    while header := source.read(LENGTH.size):
        fresh, job, arguments = pickle.loads(source.read(*LENGTH.unpack(header)))
        if fresh:
            snapshot = _adopt(fresh, snapshot)
        result = _attempt(job, snapshot, *arguments)
        if isinstance(result, Early):
            _send(Early(result.first, None))
            result = _attempt(result.rest)
        _send(result)
        del arguments, result
        if fresh:
            gc.freeze()  # the catalogue and tables need not be walked at every collection


def _attempt(work: Callable[..., object], *arguments: object) -> object:
    _alarm(JOB_SECONDS)  # ends this process if a job never would; its parent then starts another
    try:
        return work(*arguments)
    except (BadInput, RedactionFailed) as error:
        return error
    except Exception as error:
        return JobFailed(type(error).__name__)
    finally:
        _alarm(0)


def _send(result: object) -> None:
    sys.stdout.buffer.write(frame(result))
    sys.stdout.buffer.flush()


def _adopt(fresh: Snapshot, held: Snapshot | None) -> Snapshot:
    """A new vote need not compile the catalogue again."""
    gc.unfreeze()
    return fresh._replace(edits=held.edits) if held and held.edits.revision == fresh.edits.revision else fresh
