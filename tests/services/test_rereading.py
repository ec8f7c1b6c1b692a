"""Reports stored by an earlier, worse analysis, and reports that the analysis fails on."""

from compression import zstd
from contextlib import contextmanager
from datetime import timedelta

import pytest
from msgspec.structs import replace

from app.analysis.text import Upload
from app.knowledge import examine as examining
from app.services import records, reports
from app.services.desk import edits, merging, triage
from app.services.desk.triage import Naming, Triage, cluster_id
from app.services.errors import Gone
from app.services.intake import jobs
from app.services.reports import Correction, Outcome
from app.services.storage import sweeps
from app.services.upkeep import housekeeping, rereading
from app.services.views import report_lists, symptoms
from app.services.views.listing import Listing
from app.services.views.query import Query
from tests.support.samples import OUT_OF_MEMORY, STRANGE, STRANGE_TOO, report


def submit(service, text):
    return service.do(service.submit([Upload(None, text.encode())]))


def view(service, stored):
    return service.do(service.view(reports.view, stored.public_id))


def listed(service):
    return service.do(
        service.view(lambda *source: Listing(*source, Query(), private=True).page("all", "total", 0, 50)[0])
    )


def detail(service, public_id):
    return service.do(
        service.view(symptoms.detail, service.do(service.read(symptoms.root_of, public_id)), private=True)
    )


def reprocess(service):
    steps = []
    service.do(rereading.reprocess(service, steps.append))
    return steps


@contextmanager
def earlier_release(sign=lambda signature: f"old {signature}"):
    """It signs differently, and redacts nothing."""
    real = jobs.examine_each

    def signed(found):
        signature = sign(found.reading.symptom.signature)
        return replace(
            found,
            reading=replace(
                found.reading, symptom=replace(found.reading.symptom, signature=signature, title=signature)
            ),
        )

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jobs, "examine_each", lambda *arguments: list(map(signed, real(*arguments))))
        patch.setattr(jobs, "redact", str)
        yield


def test_reprocessing_redacts_again_and_maintainers_work_follows_new_signatures(service):
    with earlier_release():
        first, second, voter = (
            submit(service, report(error)) for error in (STRANGE, STRANGE_TOO, "HIP error: invalid device function")
        )
        target, source = first.placement.symptom, second.placement.symptom
        service.do(service.write(merging.merge, "rota", source, target))
        service.do(
            service.write(
                triage.apply,
                "rota",
                Triage([cluster_id(*first.placement[:3])], "fixed", upstream_url="https://example.org/1", note="Known"),
            )
        )
        service.do(service.write(triage.name, "rota", target, Naming("Our title", published=True)))
        service.do(reports.correct(service, "rota", voter.public_id, Correction(gfx="gfx1032")))
        step = view(service, voter).answer.diagnoses[0].workarounds[0].id
        service.do(reports.vote(service, voter.public_id, Outcome(step, "worked")))
    assert "quillon" in view(service, first).document.text

    reprocess(service)

    assert "quillon" not in view(service, first).document.text
    assert view(service, first).placement == view(service, second).placement
    for old_link in (target, source):
        shown = detail(service, old_link)
        assert shown.symptom.id == view(service, first).placement.symptom
        assert (shown.symptom.title, shown.symptom.public, shown.symptom.statuses, shown.symptom.reports) == (
            "Our title",
            True,
            ("fixed",),
            2,
        )
        assert [event.detail for event in shown.desk.history if event.action == "noted"] == ["Known"]
    assert submit(service, report(STRANGE_TOO)).placement.reports == 3
    assert (view(service, voter).report.gfx, view(service, voter).report.votes) == ("gfx1032", {step: "worked"})
    assert len(listed(service)) == 2

    (merged,) = detail(service, target).desk.merged
    service.do(service.write(merging.unmerge, "rota", merged.id))
    assert view(service, first).placement.symptom != view(service, second).placement.symptom


def test_when_a_signature_splits_each_part_keeps_the_notes_and_status(service):
    with earlier_release(lambda _: "one for all"):
        stored = [submit(service, report(error)) for error in (STRANGE, OUT_OF_MEMORY)]
        service.do(
            service.write(triage.apply, "rota", Triage([stored[0].placement.symptom], "investigating", note="Both"))
        )

    reprocess(service)

    assert [(row.reports, row.statuses) for row in listed(service)] == [(1, ("investigating",))] * 2
    for row in listed(service):
        assert [event.detail for event in detail(service, row.id).desk.history if event.action == "noted"] == ["Both"]


def test_an_interrupted_run_goes_on_where_it_stopped(service, monkeypatch):
    monkeypatch.setattr(rereading, "_REPROCESS_BATCH", 2)
    with earlier_release():
        for run in range(5):
            submit(service, report(run=run))
    service.do(service.write(sweeps.start, sweeps.REPROCESS))
    service.do(rereading.step(service, sweeps.REPROCESS))

    assert sum(step.read for step in reprocess(service)) == 3
    assert [row.reports for row in listed(service)] == [5]


def test_a_change_made_while_a_report_is_being_read_is_not_lost(service):
    with earlier_release():
        stored = submit(service, report())
    share = service.pool.run_shared

    async def correct_meanwhile(*arguments):
        service.pool.run_shared = share
        await reports.add_text(service, stored.public_id, [Upload(None, b"added meanwhile")])
        return await share(*arguments)

    service.pool.run_shared = correct_meanwhile
    reprocess(service)
    assert "added meanwhile" in view(service, stored).document.text


def broken(*_):
    raise KeyError("the reporter's own words")


def test_a_report_is_stored_and_flagged_when_a_reader_raises(service, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(examining, "read_each", broken)
        stored = submit(service, report())

    (flagged,) = service.do(service.read(report_lists.of_all, "flagged", None, 10)).reports
    assert (flagged.id, flagged.fault) == (stored.public_id, "KeyError")
    assert "invalid device function" in view(service, stored).document.text

    reprocess(service)
    assert view(service, stored).placement.reports == 1
    assert service.do(service.read(report_lists.of_all, "flagged", None, 10)).reports == []


def test_a_report_that_was_only_compressed_differently_has_not_changed(service, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(records, "_COMPRESSOR", zstd.ZstdCompressor(level=19))
        submit(service, report())
    assert [(step.read, step.changed) for step in reprocess(service)] == [(1, 0)]


def test_a_report_is_stored_and_flagged_when_giving_advice_raises(service, monkeypatch):
    real = jobs.advise
    monkeypatch.setattr(
        jobs, "advise", lambda text, found, *rest: broken() if found.matches else real(text, found, *rest)
    )
    assert view(service, submit(service, report())).report.fault == "KeyError"


def test_nothing_is_stored_when_redaction_fails(service, monkeypatch):
    monkeypatch.setattr(jobs, "redact", broken)
    with pytest.raises(jobs.RedactionFailed, match="nothing was stored") as failure:
        submit(service, report())
    assert "own words" not in str(failure.value)
    assert service.do(service.read(report_lists.of_all, "all", None, 10)).reports == []


def test_reports_age_out_of_the_ranking_and_old_text_goes_but_counts_stay(service, monkeypatch):
    stored, today = submit(service, report()), records.now()
    service.settings.retention_days = 10

    def after(days):
        monkeypatch.setattr(housekeeping, "now", lambda: today + timedelta(days=days))
        while service.do(housekeeping.run_once(service)):
            pass
        (row,) = listed(service)
        return row.this_week, row.recent, row.reports

    assert [after(6), after(8)] == [(1, 1, 1), (0, 1, 1)]
    assert view(service, stored).document.text
    assert after(15) == (0, 0, 1)
    with pytest.raises(Gone):
        view(service, stored)
    assert sum(step.read for step in reprocess(service)) == 0
    service.do(service.write(reports.delete, stored.public_id))
    assert listed(service) == []


def test_a_stored_document_tells_its_size_from_its_header():
    for size in (100, 300_000):
        document = records.Document("x" * size, examining.examine("", edits.NOT_LOADED.catalogue))
        assert size < records.unpacked_size(records.pack(document).body[: records.HEADER_BYTES]) < size + 1000
