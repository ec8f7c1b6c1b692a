"""From a handler's values to a page."""

import hashlib
import re
from datetime import datetime
from functools import lru_cache
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qsl, urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from app import resources
from app.analysis.symptoms import FAMILIES
from app.http.context import base_url, site_of
from app.http.refusals import Refusal
from app.knowledge.schema import CAUSES
from app.services.records import now
from app.services.statuses import STATUSES
from app.web import charts
from app.web.sessions import SESSION_COOKIE, csrf_token

# What `?done=` may say. It names a message, so that a link cannot put words on our page.
DONE = {
    "saved": "Saved.",
    "rematch": "Saved. Stored reports are being matched again in the background, newest first.",
    "merged": "Merged. Later reports follow; it can be undone below.",
    "unmerged": "The merge was undone.",
    "deleted": "Deleted, with everything that was taken from it.",
    "added": "Added. The diagnosis below takes it into account.",
    "voted": "Thank you. Your outcome counts for others with this GPU.",
    "password": "Your password was changed, and all your sessions and tokens were revoked.",
}
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).disable("image")
_LOCAL_ADDRESS = re.compile(r"/(?![/\\])[!-~]*")
_UNITS = ((365 * 86400, "y"), (30 * 86400, "mo"), (86400, "d"), (3600, "h"), (60, "min"))


def templates() -> Environment:
    folder = resources.folder("templates")
    environment = Environment(
        loader=FileSystemLoader(folder),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    assets = b"".join(path.read_bytes() for path in sorted((folder / "static").iterdir()))
    environment.globals |= {
        "FAMILIES": FAMILIES,
        "CAUSES": CAUSES,
        "STATUSES": STATUSES,
        "ASSETS": hashlib.sha256(assets).hexdigest()[:8],
        "charts": charts,
    }
    environment.filters |= {
        "markdown": markdown,
        "inline": inline,
        "ago": ago,
        "shade": charts.shade,
        "short": charts.short,
        "number": "{:,}".format,
        "percent": "{:.0%}".format,
    }
    for name in environment.list_templates(["html", "xml"]):
        environment.get_template(name)  # compiled now, not on a reader's time
    return environment


@lru_cache(512)
def markdown(text: str) -> Markup:
    return Markup(_MARKDOWN.render(text))


def inline(text: str) -> Markup:
    """Only `code` is marked up, since these sentences may quote a report."""
    parts = text.split("`")
    if len(parts) % 2 == 0:
        return Markup.escape(text)
    return Markup().join(Markup("<code>%s</code>") % part if place % 2 else part for place, part in enumerate(parts))


def ago(moment: datetime) -> str:
    seconds = (now() - moment).total_seconds()
    return next((f"{seconds // size:.0f} {unit} ago" for size, unit in _UNITS if seconds >= size), "just now")


def render(request: Request, template: str, /, **values: Any) -> str:
    parameters = {name: value for name, value in request.query_params.items() if name != "done"}

    def here(path: str = request.scope["path"], /, **changes: object) -> str:
        """This page's address with some parameters changed; None or "" drops one."""
        return f"{path}?{urlencode({name: value for name, value in (parameters | changes).items() if value})}".rstrip(
            "?"
        )

    environment: Environment = request.app.state.templates
    return environment.get_template(template).render(
        path=request.scope["path"],
        here=here,
        base_url=base_url(request),
        banner=site_of(request).service.settings.banner,
        maintainer=getattr(request.state, "maintainer", None),
        csrf=csrf_token(request.cookies.get(SESSION_COOKIE)),
        done=DONE.get(request.query_params.get("done", "")),
        **values,
    )


def page(request: Request, template: str, /, refusal: Refusal | None = None, **values: Any) -> HTMLResponse:
    status, error, headers = refusal or (200, None, None)
    return HTMLResponse(render(request, template, error=error, **values), status, headers)


def error_page(request: Request, refusal: Refusal) -> HTMLResponse:
    form = getattr(request.state, "form", None)
    typed = [text for name in ("text", "note", "document") if form and (text := form.get(name))]
    return page(request, "error.html", refusal, title=HTTPStatus(refusal.status).phrase, typed=typed)


def redirect(address: str, done: str | None = None) -> RedirectResponse:
    """Only ever to one of our own pages, since the address may come from a form."""
    address, _, fragment = (address if _LOCAL_ADDRESS.fullmatch(address) else "/dashboard").partition("#")
    path, _, query = address.partition("?")
    parameters = urlencode([*parse_qsl(query), *([("done", done)] if done else [])])
    return RedirectResponse(f"{path}?{parameters}".rstrip("?") + (f"#{fragment}" if fragment else ""), 303)
