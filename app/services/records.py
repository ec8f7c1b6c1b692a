"""A report as it is stored: columns to filter on, and one compressed document with everything else."""

import re
from collections.abc import Iterator
from compression import zstd
from datetime import UTC, datetime, timedelta
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from app.analysis.model import Environment
from app.analysis.read import ANALYSIS_VERSION
from app.knowledge.model import Corrections, Examination
from app.services.tokens import fingerprint

Verdict = Literal["worked", "failed", "worse"]
WEEK = timedelta(days=7)
HEADER_BYTES = 18  # the longest that a zstd frame's header can be
OLDER = 2  # the `week` of reports that no longer count as recent

_MINOR_VERSION = re.compile(r"[0-9]{1,2}\.[0-9]{1,2}(?![0-9])")
_COMPRESSOR = zstd.ZstdCompressor(level=1)  # higher levels save little on a report, and making one each time is slow


class Document(Struct, frozen=True):
    text: str
    examination: Examination


class Facts(Struct, frozen=True):
    """The columns that an examination fills. "" is unknown."""

    gfx: str
    rocm: str
    torch: str
    os: str
    cause: str
    known_issue: str
    confidence: str
    regression: str
    traits: str
    text_hash: int
    analysis_version: int
    fault: str | None


class Signed(Struct, frozen=True):
    """What all reports of one symptom share."""

    signature_hash: int
    signature: str
    title: str
    family: str
    recognised: bool


class Analysed(Struct, frozen=True):
    facts: Facts
    symptom: Signed | None
    body: bytes


class Report(Facts, frozen=True):
    """A row of the reports table."""

    id: int
    public_id: str
    received_at: datetime
    seen_at: datetime
    week: int
    symptom_id: int | None
    first_copy: bool
    secret_hash: bytes | None = None
    revision: int = 0
    corrections: str | None = None
    outcomes: str | None = None
    source_key: str | None = None
    source_id: str | None = None
    source_hash: int | None = None
    source_url: str | None = None
    source_state: str | None = None
    source_title: str | None = None

    @property
    def corrected(self) -> Corrections:
        return msgspec.json.decode(self.corrections or "{}", type=Corrections)

    @property
    def votes(self) -> dict[str, Verdict]:
        """By workaround id."""
        return msgspec.json.decode(self.outcomes, type=dict[str, Verdict]) if self.outcomes else {}


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def week_of(moment: datetime, today: datetime) -> int:
    return min(max((today - moment) // WEEK, 0), OLDER)


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def unpack(body: bytes) -> Document:
    return msgspec.msgpack.decode(zstd.decompress(body), type=Document)


def keeping_body(analysed: Analysed, stored: bytes) -> Analysed:
    """With the stored bytes if they hold the same document, since another level or version of zstd gives others."""
    same = analysed.body != stored and zstd.decompress(analysed.body) == zstd.decompress(stored)
    return replace(analysed, body=stored) if same else analysed


def unpacked_size(body: bytes) -> int:
    """The first HEADER_BYTES of it are enough."""
    return zstd.get_frame_info(body).decompressed_size or 0


def pack(document: Document) -> Analysed:
    text, examination = document.text, document.examination
    environment, symptom = examination.reading.environment, examination.reading.symptom
    leading = examination.matches[0] if examination.matches else None
    torch = _MINOR_VERSION.match(environment.torch or "")
    facts = Facts(
        gfx=environment.gfx or "",
        rocm=environment.rocm or "",
        torch=torch[0] if torch else "",
        os=environment.os or "",
        cause=leading.cause if leading else "",
        known_issue=leading.known_issue if leading else "",
        confidence=leading.confidence if leading else "",
        regression="suspected" if leading and leading.standing == "regressed" else "",
        traits=" ".join(_traits(environment)),
        text_hash=fingerprint(text.strip()),
        analysis_version=ANALYSIS_VERSION,
        fault=examination.fault,
    )
    signed = None
    if symptom:
        signed = Signed(
            fingerprint(symptom.signature), symptom.signature, symptom.title, symptom.family, symptom.recognised
        )
    # One frame for both, so that what the examination quotes costs almost nothing.
    return Analysed(facts, signed, _COMPRESSOR.compress(msgspec.msgpack.encode(document), _COMPRESSOR.FLUSH_FRAME))


def _traits(environment: Environment) -> Iterator[str]:
    """What may set a symptom's reports apart. Strangers see these, so each comes from a closed list."""
    if any(gpu.integrated for gpu in environment.gpus):
        yield "igpu"
    if len(environment.gpus) > 1:
        yield "multi-gpu"
    if environment.reported_gfx or any(
        setting.name == "HSA_OVERRIDE_GFX_VERSION" and setting.in_effect for setting in environment.settings
    ):
        yield "override"
    if environment.container:
        yield "container"
    if environment.torch_origin:
        yield f"origin:{environment.torch_origin}"
    if environment.application:
        yield f"app:{environment.application}"
