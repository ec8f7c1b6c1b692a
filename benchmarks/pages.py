"""How long each page and list takes on a filled database: python -m benchmarks.pages DATABASE_URL"""

import argparse
import json
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import takewhile
from multiprocessing import Event, Process
from multiprocessing.synchronize import Event as EventType
from urllib.parse import quote

from app.cli.setup import configured, database_of
from app.services.desk import accounts
from benchmarks import generator, harness
from benchmarks.harness import Server

_INGEST_REPORTS_AT_MOST = 500_000
_SEARCHES = (
    "memory",
    "kernel stride",
    "7900 xtx",
    "gfx:gfx11* rocm:>=6.2 os:wsl cause:wrong-override",
    "os:ubuntu",
    "cause:arch-not-in-build",
    "gfx:gfx906 os:wsl torch:2.2",
    "gfx:gfx942 cause:arch-not-in-build os:wsl",
    "torch:2.2 rocm:7.2",
    "torch:2.5",
    "torch:>=2.3 os:arch",
    "status:fixed",
    "status:new gfx:gfx1100",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database")
    parser.add_argument("--repeats", type=int, default=40)
    parser.add_argument("--during-ingest", action="store_true", help="while 8 clients send reports")
    options = parser.parse_args()
    token = _token(options.database)
    with harness.serving(options.database) as server, ExitStack() as stack:
        paths = _paths(server, token)
        if options.during_ingest:
            stack.enter_context(_ingest(server))
        timings = {name: _time(server, path, token, options.repeats) for name, path in paths.items()}
    for name, times in timings.items():
        print(f"{harness.percentile(times, 0.5):7.1f} {harness.percentile(times, 0.95):7.1f}  {name}")
    print(f"Median and p95 in ms. The worst p95 is {max(harness.percentile(t, 0.95) for t in timings.values()):.0f}.")


def _token(url: str) -> dict[str, str]:
    """Maintainers' pages hold the most."""
    with configured(database_url=url) as settings, database_of(settings) as database, database.write() as connection:
        if "benchmark" not in accounts.names(connection):
            accounts.add(connection, "benchmark", "benchmark", "no password")
        return {"Authorization": f"Bearer {accounts.issue(connection, 'token', 'benchmark')}"}


def _paths(server: Server, token: dict[str, str]) -> dict[str, str]:
    largest = json.loads(server.request("GET", "/api/v1/symptoms?sort=total", headers=token)[1])["symptoms"][0]
    report = json.loads(server.request("GET", "/api/v1/reports", headers=token)[1])["reports"][0]
    patterns = [
        "/",
        "/dashboard",
        *(f"/dashboard?{view}" for view in ("tab=unexplained", "tab=regressed", "sort=growing", "page=150")),
        *(
            f"/dashboard?{cell}"
            for cell in ("gfx=gfx1100&rocm=6.2", "gfx=gfx1100", "rocm=5.7", "gfx=unknown&rocm=unknown")
        ),
        *(f"/search?q={quote(text, ':*=')}" for text in _SEARCHES),
        "/search?q={traceback}",
        "/symptoms/{largest}",
        "/symptoms/{largest}?gfx=gfx906&rocm=5.7",
        "/symptoms/{largest}?q=os:wsl+gfx:gfx942+cause:arch-not-in-build",
        "/reports/{report}",
        "/known-issues/{issue}",
        *("/known-issues", "/compatibility", "/reports", "/reports?show=flagged", "/history", "/feed.atom", "/docs"),
        *(
            f"/api/v1/{path}"
            for path in (
                "symptoms",
                "symptoms?size=100",
                "symptoms?size=100&q=os:ubuntu",
                "symptoms?size=100&q=os:ubuntu+rocm:6.2",
                "symptoms?size=100&q=torch:%3E=2.3+rocm:%3E=6",
                "known-issues",
                "heat-map",
                "reports",
            )
        ),
        *(f"/api/v1/symptoms/{{largest}}{path}" for path in ("", "/clusters", "/reports")),
    ]
    values = {"largest": largest["id"], "report": report["id"], "issue": largest["known_issue"]["slug"]}
    return {pattern: pattern.format(**values, traceback=quote(generator.report(1, 4000))) for pattern in patterns}


def _time(server: Server, path: str, token: dict[str, str], repeats: int) -> list[float]:
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        status, _body = server.request("GET", path, headers=token)
        times.append((time.perf_counter() - began) * 1000)
        if status != 200:
            sys.exit(f"{path} answered {status}.")
    return times


def _send_until(server: Server, stop: EventType) -> None:
    texts = [generator.report(number).encode() for number in range(2000)]
    numbers = takewhile(lambda _: not stop.is_set(), range(_INGEST_REPORTS_AT_MOST))
    harness.load(server.submit, (b"%s\n%d" % (texts[number % len(texts)], time.time_ns()) for number in numbers), 8)


@contextmanager
def _ingest(server: Server) -> Iterator[None]:
    stop = Event()
    sender = Process(target=_send_until, args=(server, stop), daemon=True)
    sender.start()
    time.sleep(3)
    try:
        yield
    finally:
        stop.set()
        sender.join()


if __name__ == "__main__":
    main()
