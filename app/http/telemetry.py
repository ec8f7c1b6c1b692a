"""Metrics and logs. Neither ever holds a path, a query, a body or an exception's message."""

import json
import logging
import traceback
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector

log = logging.getLogger("app.http")


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        labels = "method", "route"
        answers = Counter("triage_requests", "Requests answered", (*labels, "status"), registry=self.registry)
        seconds = Histogram("triage_request_seconds", "Time to answer", labels, registry=self.registry)
        self._answers, self._seconds = cache(answers.labels), cache(seconds.labels)

    def record(self, method: str, route: str, status: int, seconds: float) -> None:
        """`route` is the pattern, such as /reports/{report_id}: the path itself is a report's private link."""
        self._answers(method, route, status).inc()
        self._seconds(method, route).observe(seconds)
        log.info(
            "request",
            extra={"fields": {"method": method, "route": route, "status": status, "ms": round(seconds * 1000, 1)}},
        )


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage().strip(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)
            entry["error"] = type(error).__name__
            entry["frames"] = [f"{Path(frame.filename).name}:{frame.lineno} {frame.name}" for frame in frames[-15:]]
        return json.dumps(entry)


def log_as_json() -> None:
    # None of these is written, and the logging HOWTO gives this way to spare gathering them.
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    logging._srcfile = None
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("app").setLevel(logging.INFO)
    # It quotes the bytes that it could not parse.
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)
