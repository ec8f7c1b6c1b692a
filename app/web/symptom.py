"""A symptom's page, and what maintainers do there."""

from collections.abc import Awaitable

from fastapi import Request, Response

from app.http import exports
from app.http.bodies import convert
from app.http.context import Running
from app.http.exports import Format
from app.http.paging import CellName, PageNumber
from app.services import reports
from app.services.desk import merging, triage
from app.services.desk.triage import Naming
from app.services.errors import Refused
from app.services.views import dashboard, query, report_lists, symptoms
from app.services.views.report_lists import ReportPage
from app.services.views.symptoms import Cluster
from app.web.rendering import page as render_page
from app.web.rendering import redirect
from app.web.router import page_router
from app.web.sessions import Maintainer, MaintainerPost, Viewer

router = page_router()

_PAGE_SIZE = 15


@router.get("/symptoms/{symptom_id}")
async def show(
    request: Request,
    service: Running,
    viewer: Viewer,
    symptom_id: str,
    q: str = "",
    gfx: CellName = "",
    rocm: CellName = "",
    page: PageNumber = 1,
    after: str | None = None,
    format: Format | None = None,
) -> Response:
    root, chosen, private = (
        await service.read(symptoms.root_of, symptom_id),
        query.parse(q, gfx=gfx, rocm=rocm),
        bool(viewer),
    )
    if root.public_id != symptom_id:
        return redirect(f"/symptoms/{root.public_id}?{request.url.query}")
    if format:
        return exports.whole(
            "clusters",
            format,
            Cluster,
            await service.read(symptoms.clusters_of, root, chosen, 0, None, private=private),
        )
    offset = (page - 1) * _PAGE_SIZE
    shown = await service.view(dashboard.symptom, root, chosen, offset, after, _PAGE_SIZE, private=private)
    return render_page(
        request,
        "symptom.html",
        **shown._asdict(),
        filters=chosen.fact_filters,
        gfx=gfx,
        rocm=rocm,
        page=page,
    )


@router.get("/symptoms/{symptom_id}/reports")
async def export_reports(
    service: Running, _: Maintainer, symptom_id: str, q: str = "", format: Format = "csv"
) -> Response:
    root, chosen = await service.read(symptoms.root_of, symptom_id), query.parse(q)

    def page_after(cursor: str | None) -> Awaitable[ReportPage]:
        return service.read(report_lists.of_symptom, root, chosen, cursor, exports.BATCH)

    return await exports.reports(page_after, format)


@router.post("/symptoms/{symptom_id}/name")
async def name(service: Running, symptom_id: str, posted: MaintainerPost) -> Response:
    naming = convert({"title": posted.form.get("title"), "published": posted.form.has("published")}, Naming)
    await service.write(triage.name, posted.actor, symptom_id, naming)
    return redirect(f"/symptoms/{symptom_id}", "saved")


@router.post("/symptoms/{symptom_id}/merge")
async def merge_into_this(service: Running, symptom_id: str, posted: MaintainerPost) -> Response:
    # Its id, or the address of its page.
    source = posted.form.get("source").strip().partition("?")[0].partition("#")[0].rpartition("/")[2]
    return redirect(f"/symptoms/{await service.write(merging.merge, posted.actor, source, symptom_id)}", "merged")


@router.post("/symptoms/{symptom_id}/unmerge")
async def unmerge_from_this(service: Running, symptom_id: str, posted: MaintainerPost) -> Response:
    await service.write(merging.unmerge, posted.actor, posted.form.get("source"))
    return redirect(f"/symptoms/{symptom_id}", "unmerged")


@router.post("/symptoms/{symptom_id}/spam")
async def delete_as_spam(service: Running, symptom_id: str, posted: MaintainerPost) -> Response:
    if not posted.form.has("sure"):
        raise Refused("Tick the box to confirm: this cannot be undone.")
    await reports.delete_symptom(service, posted.actor, symptom_id)
    return redirect("/dashboard", "deleted")
