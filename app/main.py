"""The web application: pages and API over one service."""

import asyncio
import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from http import HTTPStatus
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.routing import APIRoute
from fastapi.staticfiles import StaticFiles

from app import resources
from app.api import desk, health, known_issues, openapi, problems, reports, symptoms
from app.config import Settings
from app.db.database import Unavailable
from app.http.context import Site
from app.http.envelope import Envelope
from app.http.refusals import EXPECTED, refusal
from app.http.shortcut import Shortcut
from app.http.telemetry import Metrics, log
from app.http.throttle import Throttle
from app.services.intake import jobs
from app.services.intake.worker import JobFailed
from app.services.runtime import Service
from app.services.upkeep import housekeeping
from app.web import rendering, routes

_OPERATIONS = [module.operation for module in (reports, symptoms, known_issues, desk)]
ROUTERS = [*(operations.router for operations in _OPERATIONS), health.router, *routes.ROUTERS]
_ANSWERED_IN_JSON = ("/api/", "/readyz", "/metrics")


def create_app(settings: Settings) -> FastAPI:
    """For a database that is already migrated."""
    site = Site(Service(settings), Throttle(settings.rate_limit), Metrics())

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        async with site.service.running():
            chores = asyncio.create_task(housekeeping.run_forever(site.service))
            jobs.warm_up(site.service.snapshot)  # search and pages use the same tables
            gc.freeze()  # what is loaded by now stays, and need not be walked at every collection
            yield
            chores.cancel()
            await asyncio.wait([chores])

    app = FastAPI(
        title="rocm-triage",
        version=version("rocm-triage"),
        description="Diagnose PyTorch failures on AMD GPUs. Errors are RFC 9457 problem documents.",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,  # the redirect would be built from the Host header
        # Its spans and logs would hold reports' private links and exceptions' messages.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        lifespan=lifespan,
        exception_handlers=dict.fromkeys(EXPECTED, _refuse),
    )
    app.state.site, app.state.templates = site, rendering.templates()
    for router in ROUTERS:
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=resources.folder("templates") / "static"))
    app.add_middleware(Shortcut, route=reports.operation.route_of(reports.submit_report), handler=reports.submit_report)
    app.add_middleware(Envelope, metrics=site.metrics, refuse=_refuse)
    shapes = [shape for operations in _OPERATIONS for shape in operations.shapes]
    app.openapi = cache(lambda: openapi.describe(app, shapes))  # type: ignore[method-assign]
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, Unavailable | JobFailed):
        log.error("%s: %s", type(error).__name__, error)
    refused, path = refusal(error), request.scope["path"]
    if refused.status == HTTPStatus.METHOD_NOT_ALLOWED:
        refused.headers["Allow"] = _methods_at(path)  # the router names only the first route's
    return problems.respond(refused) if path.startswith(_ANSWERED_IN_JSON) else rendering.error_page(request, refused)


def _methods_at(path: str) -> str:
    here = [
        route
        for router in ROUTERS
        for route in router.routes
        if isinstance(route, APIRoute) and route.path_regex.match(path)
    ]
    return ", ".join(sorted({method for route in here for method in route.methods or ()})) or "GET"
