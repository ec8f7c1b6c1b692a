"""The form of a known issue, as docs/known-issues.md describes it."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Annotated

import msgspec
from msgspec import Meta, Struct, field

from app.analysis.symptoms import FAMILIES
from app.knowledge.conditions import Condition, facts_in, parse_condition
from app.knowledge.data_files import read_toml
from app.knowledge.facts import NO_FAILURE, SYSTEMS, is_fact
from app.knowledge.model import Fix, Risk
from app.knowledge.patterns import check_pattern
from app.knowledge.placeholders import PLACEHOLDER, PLACEHOLDERS
from app.knowledge.trackers import trackers
from app.knowledge.versions import numbers

CAUSES: Mapping[str, str] = read_toml("causes.toml")

Slug = Annotated[str, Meta(pattern=r"\A[a-z0-9][a-z0-9-]*\Z", max_length=64)]
Line = Annotated[str, Meta(min_length=1, max_length=400)]
Prose = Annotated[str, Meta(max_length=8000)]
Pattern = Annotated[str, Meta(min_length=1, max_length=2000)]
When = Annotated[str, Meta(max_length=1000)]
VariableName = Annotated[str, Meta(pattern=r"\A[A-Za-z_][A-Za-z0-9_]*\Z")]
Base = Annotated[int, Meta(ge=0, le=3)]
Reports = Annotated[tuple[Prose, ...], Meta(max_length=30)]


class InvalidKnownIssue(ValueError):
    """The message names the field and the fault."""


class _Table(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Clue(_Table, frozen=True):
    """One `[[evidence]]` entry."""

    when: When = ""
    error: Pattern | None = None
    text: Pattern | None = None
    unless: Pattern | None = None
    weight: Annotated[int, Meta(ge=-10, le=10)] = 0
    required: bool = False
    rules_out: bool = False
    any_family: bool = False
    says: Line | None = None

    def __post_init__(self) -> None:
        if not (self.when or self.error or self.text or self.unless):
            raise ValueError("evidence needs a test: when, error, text or unless")
        if not (self.weight or self.required or self.rules_out):
            raise ValueError("evidence needs an effect: weight, required or rules_out")
        if self.rules_out and (self.required or self.weight > 0):
            raise ValueError("evidence that rules an issue out cannot also speak for it")
        if self.any_family and not (self.weight > 0 and (self.error or self.text)):
            raise ValueError("evidence for any family needs a pattern and a positive weight")
        if self.weight > 0 and not self.says:
            raise ValueError("evidence with a positive weight needs `says`")


class Step(_Table, frozen=True):
    """One `[[workarounds]]` entry."""

    id: Slug
    summary: Line
    risk: Risk
    detail: Prose = ""
    lasting: bool = False
    when: When = ""
    set: dict[VariableName, str] = field(default_factory=dict)
    unset: tuple[VariableName, ...] = ()
    boot: Annotated[str, Meta(pattern=r"\A[\w.,:= -]*\Z")] = ""
    command: Prose = ""
    powershell: Prose = ""
    check: Prose = ""
    undo: Prose = ""
    tried: Pattern | None = None

    def __post_init__(self) -> None:
        if not self.undo and (self.command or self.powershell or not (self.set or self.unset or self.boot)):
            raise ValueError("a workaround needs `undo`: a command, or a # comment")


class Inquiry(_Table, frozen=True):
    """One `[[questions]]` entry."""

    ask: Line
    command: Annotated[str, Meta(min_length=1, max_length=2000)]
    powershell: Prose = ""
    when: When = ""
    answered: Pattern | None = None
    settles: tuple[str, ...] = ()


class Source(_Table, frozen=True):
    title: Line
    url: Annotated[str, Meta(pattern=r"\Ahttps?://[^\s<>\"]+\Z", max_length=1000)]


class Examples(_Table, frozen=True):
    likely: Reports = ()
    possible: Reports = ()
    never: Reports = ()


class KnownIssue(_Table, frozen=True, dict=True):
    slug: Slug
    title: Annotated[str, Meta(min_length=1, max_length=200)]
    cause: Slug
    explanation: Annotated[str, Meta(min_length=1, max_length=8000)]
    headline: Annotated[str, Meta(max_length=200)] = ""
    families: tuple[str, ...] = ()
    base: Base | dict[str, Base] = 0
    affected: Prose | None = None
    fixed: tuple[Fix, ...] = ()
    asks: tuple[str, ...] = ()
    tracker: str | None = None
    evidence: Annotated[tuple[Clue, ...], Meta(max_length=40)] = ()
    workarounds: Annotated[tuple[Step, ...], Meta(max_length=20)] = ()
    questions: Annotated[tuple[Inquiry, ...], Meta(max_length=10)] = ()
    sources: tuple[Source, ...] = ()
    examples: Examples = Examples()

    def applies_to(self, family: str) -> bool:
        return family in self.families if self.families else family != NO_FAILURE

    def base_in(self, family: str) -> int:
        return self.base.get(family, 0) if isinstance(self.base, dict) else self.base

    @cached_property
    def named_questions(self) -> dict[str, Inquiry]:
        return {f"{self.slug}.{number}": question for number, question in enumerate(self.questions)}

    @cached_property
    def stakes(self) -> list[tuple[frozenset[str], Condition, int]]:
        """Each clue that rests on facts alone: those facts, its condition and the points that it could move."""
        return [
            (facts_in(clue.when), parse_condition(clue.when), 8 if clue.rules_out else abs(clue.weight))
            for clue in self.evidence
            if not (clue.text or clue.error)
        ]

    @property
    def reach(self) -> tuple[str, ...]:
        """The families of the reports that it could match; empty for all."""
        return () if any(clue.any_family for clue in self.evidence) else self.families


def decode_known_issue(toml: str) -> KnownIssue:
    """Checks the shape only. That is enough for a built-in file, which the tests parse in full."""
    try:
        return msgspec.convert(tomllib.loads(toml), KnownIssue)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InvalidKnownIssue(f"This is not valid TOML: {error}") from None
    except ValueError as error:
        fault, _, place = str(error).partition(" - at `$.")
        raise InvalidKnownIssue(f"{place.rstrip('`')}: {fault}" if place else fault) from None


def parse_known_issue(toml: str) -> KnownIssue:
    issue = decode_known_issue(toml)
    _check_names(issue)
    entries: dict[str, tuple[_Table, ...]] = {
        "evidence": issue.evidence,
        "workarounds": issue.workarounds,
        "questions": issue.questions,
    }
    for table, rows in entries.items():
        for number, entry in enumerate(rows):
            for key, value in msgspec.structs.asdict(entry).items():
                with _field(f"{table}[{number}].{key}"):
                    _check_value(key, value, in_step=table == "workarounds")
    return issue


@contextmanager
def _field(name: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InvalidKnownIssue(f"{name}: {error}") from None


def _one_of(name: str, choices: list[str]) -> None:
    if name not in choices:
        raise ValueError(f"{name!r} is not one of {', '.join(choices)}")


def _check_names(issue: KnownIssue) -> None:
    with _field("families"):
        for family in issue.families:
            _one_of(family, [*FAMILIES, NO_FAILURE])
    with _field("base"):
        for family in issue.base if isinstance(issue.base, dict) else ():
            _one_of(family, list(issue.families or FAMILIES))
    with _field("asks"):
        for name in issue.asks:
            _one_of(name, list(read_toml("questions.toml")))
    with _field("tracker"):
        _one_of(issue.tracker or "rocm", list(trackers()))
    with _field("fixed"):
        if not all(numbers(fix.version) for fix in issue.fixed):
            raise ValueError("a version starts with a number, as 6.4.1 does")
    with _field("workarounds"):
        if len({step.id for step in issue.workarounds}) < len(issue.workarounds):
            raise ValueError("two workarounds have the same id")
    with _field("evidence"):
        if not issue.base and not any(clue.weight > 0 for clue in issue.evidence):
            raise ValueError("nothing gives this issue a point, so it would never match")


def _check_value(key: str, value: object, *, in_step: bool) -> None:
    if isinstance(value, dict | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            _check_value(key, item, in_step=in_step)
    elif not isinstance(value, str):
        return
    elif key in ("when", "settles"):
        _check_condition(value)
    elif key in ("error", "text", "unless", "tried", "answered"):
        check_pattern(value)
    else:
        for name in PLACEHOLDER.findall(value):
            _one_of(name, list(PLACEHOLDERS))
            if not in_step and name in ("override", "install_torch"):
                raise ValueError(f"{{{{{name}}}}} belongs in a workaround")


def _check_condition(source: str) -> None:
    closed_sets = {"family": [*FAMILIES, NO_FAILURE], "os": list(SYSTEMS)}
    for clause in parse_condition(source).clauses:
        if not is_fact(clause.fact):
            raise ValueError(f"there is no fact called {clause.fact!r}")
        for operand in clause.operands if clause.fact in closed_sets else ():
            if "*" not in operand:
                _one_of(operand, closed_sets[clause.fact])
