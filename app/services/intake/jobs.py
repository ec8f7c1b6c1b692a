"""The work on report text, which runs in worker processes. No database here."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import batched
from typing import NamedTuple

import msgspec

from app.analysis.quick_redact import redact
from app.analysis.text import BadInput, TooLarge, Upload, assemble, tidy
from app.knowledge.advise import advise
from app.knowledge.examine import examine, examine_each, failing_examples
from app.knowledge.model import Answer, Corrections, Examination, Match
from app.knowledge.schema import InvalidKnownIssue, parse_known_issue
from app.services.intake.snapshot import Snapshot
from app.services.records import Analysed, Document, keeping_body, pack, unpack

ADDITION_HEADING = "==> addition <=="
MOST_IN_A_GROUP = 8  # reports that go through the stages together; more gain little, and hold more memory


class RedactionFailed(Exception):
    """Nothing may be stored."""


class Early[First, Rest](NamedTuple):
    """Part of a job's result, sent on ahead. `rest` is a function in the worker, and a future for the caller."""

    first: First
    rest: Rest


class Advice(NamedTuple):
    answer: bytes  # JSON
    fault: str | None  # the class of what a known issue's advice raised


class Revision(NamedTuple):
    """A stored report to read again."""

    body: bytes
    corrections: Corrections


def diagnose(snapshot: Snapshot, uploads: Sequence[Upload], limit: int) -> tuple[Document, Answer]:
    return answered(snapshot, *_read(snapshot, [uploads], limit))


def answered(snapshot: Snapshot, document: Document) -> tuple[Document, Answer]:
    """If a known issue's advice raises, the report goes on without diagnoses, flagged like one whose reader did."""
    text, examination = document.text, document.examination
    try:
        return document, advise(text, examination, snapshot.catalogue, snapshot.outcomes)
    except Exception as error:
        bare = Examination(examination.reading, fault=type(error).__name__)
        return Document(text, bare), advise(text, bare, snapshot.catalogue)


def answer_json(snapshot: Snapshot, uploads: Sequence[Upload], limit: int) -> bytes:
    return msgspec.json.encode(diagnose(snapshot, uploads, limit)[1])


def prepare(
    snapshot: Snapshot, group: Sequence[Sequence[Upload]], limit: int
) -> Early[list[Analysed], Callable[[], list[Advice]]]:
    """For each report, what to store. The advice is not stored, so it is written during the commit."""
    documents = _read(snapshot, group, limit)
    return Early(list(map(pack, documents)), lambda: [advice(snapshot, document) for document in documents])


def advice(snapshot: Snapshot, document: Document) -> Advice:
    advised, answer = answered(snapshot, document)
    return Advice(msgspec.json.encode(answer), None if advised is document else advised.examination.fault)


def prepare_each(
    snapshot: Snapshot, batch: Sequence[tuple[Upload, Corrections]], limit: int
) -> list[tuple[Analysed, str] | str]:
    """For each upload, what to store and its redacted first line, or why it cannot be stored."""
    reports, refusals = [], {}
    for place, (upload, corrections) in enumerate(batch):
        try:
            reports.append((_redact(assemble([upload], limit)), corrections))
        except (BadInput, RedactionFailed) as error:
            refusals[place] = str(error)
    results = ((pack(document), document.text[:200].partition("\n")[0]) for document in _examined(snapshot, reports))
    return [refusals.get(place) or next(results) for place in range(len(batch))]


def append(snapshot: Snapshot, stored: Revision, uploads: Sequence[Upload], limit: int) -> Analysed:
    # Redacted together, since a name that one part reveals may recur in the other.
    text = "\n".join([unpack(stored.body).text.rstrip("\n"), "", ADDITION_HEADING, assemble(uploads, limit)])
    if len(text.encode()) > limit:
        raise TooLarge(f"With this addition the report would be over the limit of {limit:,} bytes.")
    return pack(*_examined(snapshot, [(_redact(text), stored.corrections)]))


def correct(snapshot: Snapshot, stored: Revision) -> Analysed:
    return pack(*_examined(snapshot, [(unpack(stored.body).text, stored.corrections)]))


def reexamine(snapshot: Snapshot, batch: Sequence[Revision], redact_again: bool) -> list[Analysed | None]:
    """None for a report whose redaction fails, which then stays as it is."""
    reports = {}
    for place, stored in enumerate(batch):
        text = unpack(stored.body).text
        with suppress(RedactionFailed):
            reports[place] = _redact(tidy(text)) if redact_again else text, stored.corrections
    results = map(pack, _examined(snapshot, list(reports.values())))
    return [
        keeping_body(next(results), stored.body) if place in reports else None for place, stored in enumerate(batch)
    ]


def try_known_issue(
    snapshot: Snapshot, slug: str, document: str, batch: Sequence[Revision]
) -> list[tuple[int, Match] | None]:
    """For each report, the place that a draft known issue would take among its diagnoses."""
    catalogue = snapshot.edits.with_document(slug, document).catalogue
    examinations = (examine(unpack(stored.body).text, catalogue, stored.corrections) for stored in batch)
    return [
        next(((place, match) for place, match in enumerate(examination.matches) if match.known_issue == slug), None)
        for examination in examinations
    ]


def check_known_issues(snapshot: Snapshot, documents: Sequence[str]) -> list[str]:
    """What is wrong with these data files, including their own examples."""
    edits, issues, faults = snapshot.edits, [], []
    for document in documents:
        try:
            issues.append(parse_known_issue(document))
        except InvalidKnownIssue as error:
            faults.append(
                f"The file that starts {document.strip()[:60]!r}: {error}" if len(documents) > 1 else str(error)
            )
        else:
            edits = edits.with_document(issues[-1].slug, document)
    return faults or [
        f"{issue.slug}: {fault}" for issue in issues for fault in failing_examples(issue, edits.catalogue)
    ]


def warm_up(snapshot: Snapshot) -> None:
    """Tables and patterns are built on first use, which should not be a reporter's."""
    example = Upload(None, b"RX 6700 XT, torch 2.4.0+rocm6.1\nRuntimeError: HIP error: out of memory")
    prepare(snapshot, [[example]], 1024).rest()


def _read(snapshot: Snapshot, group: Sequence[Sequence[Upload]], limit: int) -> list[Document]:
    return list(_examined(snapshot, [(_redact(assemble(uploads, limit)), Corrections()) for uploads in group]))


def _examined(snapshot: Snapshot, reports: Sequence[tuple[str, Corrections]]) -> Iterator[Document]:
    for group in batched(reports, MOST_IN_A_GROUP, strict=False):
        yield from map(Document, [text for text, _ in group], examine_each(group, snapshot.catalogue), strict=True)


def _redact(text: str) -> str:
    try:
        return redact(text)
    except Exception as error:
        name = type(error).__name__
        raise RedactionFailed(f"Private details could not be removed ({name}), so nothing was stored.") from None
