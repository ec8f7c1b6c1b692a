"""The search language: words, card names, a pasted error, and filters such as `gfx:gfx11* rocm:>=6.2`."""

import operator
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from itertools import takewhile
from typing import Any

from msgspec import Struct, field
from packaging.version import InvalidVersion, Version
from sqlalchemy import ColumnElement, Connection, Table

from app.analysis.hardware import find_cards
from app.analysis.read import read
from app.analysis.redact import redact
from app.analysis.text import tidy
from app.services.errors import Refused
from app.services.storage.ledger import tally
from app.services.tokens import fingerprint

MAX_LENGTH = 20_000
UNKNOWN = "unknown"

# Filters on one report's facts, and their columns.
FACTS = {"gfx": "gfx", "rocm": "rocm", "torch": "torch", "os": "os", "cause": "cause", "issue": "known_issue"}
OWN_INDEX = ("known_issue", "cause", "torch")  # columns that lead an index of segments
_MAX_FILTER_VALUES = 50
_MAX_WORDS = 30
# More words than this are a paste, whose card names and targets are not meant as filters.
_MAX_TYPED_WORDS = 10
_FILTER = re.compile(rf"(?<!\S)({'|'.join(FACTS)}|family|status|assignee):([\w*?.,<>=+-]+)(?!\S)", re.IGNORECASE)
_TARGET = re.compile(r"(?<!\S)gfx[0-9][0-9a-f*]*(?!\S)", re.IGNORECASE)
_COMPARISON = re.compile(r"([<>]=?)(.*)")
_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Query(Struct, frozen=True):
    words: tuple[str, ...] = ()
    signature_hash: int | None = None  # of the error in the query, if it holds one
    family: str | None = None  # of that error
    filters: dict[str, list[str]] = field(default_factory=dict)

    @property
    def fact_filters(self) -> str:
        """Those that hold on one report, as they would be typed."""
        return " ".join(f"{name}:{','.join(values)}" for name, values in self.filters.items() if name in FACTS)


def parse(text: str, **chosen: str) -> Query:
    """`chosen` are filters from elsewhere in the address, such as a heat map's cell."""
    if len(text) > MAX_LENGTH:
        raise Refused(f"A search may have {MAX_LENGTH:,} characters. Paste the end of the traceback, or diagnose it.")
    filters: dict[str, list[str]] = defaultdict(list)
    typed, text = _split(tidy(text))
    for name, values in [*_FILTER.findall(typed), *chosen.items()]:
        filters[name.lower()] += filter(None, values.lower().split(","))
    symptom = read(redact(text)).symptom if text else None
    if len(text.split()) <= _MAX_TYPED_WORDS:
        for start, end, gfx in sorted(find_cards(text), reverse=True):
            filters["gfx"].append(gfx)
            text = f"{text[:start]} {text[end:]}"
        filters["gfx"] += map(str.lower, _TARGET.findall(text))
        text = _TARGET.sub("", text)
    if sum(map(len, filters.values())) > _MAX_FILTER_VALUES:
        raise Refused(f"A search may have {_MAX_FILTER_VALUES} filter values.")
    words = tuple(dict.fromkeys(filter(None, (word.strip("\"'`.,:;()") for word in text.lower().split()))))
    chosen_filters = {name: values for name, values in filters.items() if values}
    if symptom is None:
        return Query(words[:_MAX_WORDS], filters=chosen_filters)
    return Query(words[:_MAX_WORDS], fingerprint(symptom.signature), symptom.family, chosen_filters)


def _split(text: str) -> tuple[str, str]:
    """Where the filters are, and the rest. A paste may hold `status:1`, so only its first and last words count."""
    rest = _FILTER.sub("", text).strip()
    if "\n" not in rest and len(rest.split()) <= _MAX_TYPED_WORDS:
        return text, rest

    def is_filter(word: str) -> bool:
        return bool(_FILTER.fullmatch(word)) and word.islower() and not word.partition("status:")[2].isdigit()

    words = text.split()
    before, after = list(takewhile(is_filter, words)), list(takewhile(is_filter, reversed(words)))
    return " ".join(before + after), text.split(None, len(before))[-1].rsplit(None, len(after))[0]


def resolve(connection: Connection, query: Query) -> dict[str, list[str]]:
    """For each column that the query filters on, the stored values that pass."""
    return passing_values(query, stored_values(connection, query))


def stored_values(connection: Connection, query: Query) -> dict[str, Counter[str]]:
    """For each column that the query filters on, how many reports have each value."""
    return {column: _counted_values(connection, name) for name, column in FACTS.items() if name in query.filters}


def passing_values(query: Query, stored: dict[str, Counter[str]]) -> dict[str, list[str]]:
    return {
        column: sorted(filter(_test(name, query.filters[name]), stored[column]))
        for name, column in FACTS.items()
        if column in stored
    }


def conditions(table: Table, passing: dict[str, list[str]], indexed: str | None = "all") -> list[ColumnElement[bool]]:
    """With several lists on one index, every combination of values is looked up. `indexed` lets only one use it."""

    def column(name: str) -> ColumnElement[str]:
        harmless = len(passing[name]) == 1 and name not in OWN_INDEX
        return table.c[name] if harmless or indexed in ("all", name) else table.c[name].concat("")

    return [column(name).in_(values) for name, values in passing.items()]


def version_key(version: str) -> tuple[bool, Version]:
    """6.10 after 6.9, and unknown last."""
    return not version, Version(version or "0")


def _counted_values(connection: Connection, name: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for label, count in tally(connection, "cell" if name in ("gfx", "rocm") else name).items():
        counts[label.split(" ")[name == "rocm"]] += count
    return counts


def _test(name: str, terms: Iterable[str]) -> Callable[[str], bool]:
    """A value passes if it is any of those named, and within every bound."""
    patterns, bounds = [], []
    for term in terms:
        if name in ("rocm", "torch") and (comparison := _COMPARISON.fullmatch(term)):
            bounds.append((_OPERATORS[comparison[1]], _release(name, comparison[2])))
        elif name in ("rocm", "torch") and term != UNKNOWN and "*" not in term:
            patterns.append(".".join(map(str, (*_release(name, term.removeprefix("=")), "*")[:2])))
        else:
            patterns.append("" if term == UNKNOWN else f"gfx{term}" if name == "gfx" and term[0].isdigit() else term)

    def passes(value: str) -> bool:
        named = not patterns or any(fnmatchcase(value, each) and (value or not each) for each in patterns)
        return named and all(
            value and compare(Version(value).release[: len(bound)], bound) for compare, bound in bounds
        )

    return passes


def _release(name: str, text: str) -> tuple[int, ...]:
    try:
        return Version(text[:20]).release[:2]
    except InvalidVersion:
        raise Refused(f"{name}: needs a version, such as {name}:6.2 or {name}:>=6.2, or the word unknown.") from None
