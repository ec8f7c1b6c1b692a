"""Finds the listed messages: one pass for the opening of every pattern, then only the patterns that it saw."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from typing import NamedTuple

import re2

from app.analysis.lines import Lines
from app.analysis.symptoms.context import rank_in_context
from app.analysis.symptoms.hits import Hit, both_ends, matches_from, surroundings
from app.analysis.symptoms.messages import Message, Rank, Wording, canonical_name, compiled, messages
from app.analysis.symptoms.normalise import normalise
from app.analysis.symptoms.openings import literal_source, literal_start, opening

_CHUNK = 1 << 14
_LONGEST_OPENING = 128  # one may run over the line break that ends a chunk
_NARROWEST_FOLD = 20
_LABEL = re.compile(r"\s{1,80}[A-Z]\w{1,20}:")
_BETWEEN_WORDS = re.compile(r"(?<=[a-z]) (?=[a-z])")


class Rule(NamedTuple):
    message: Message
    wording: Wording
    pattern: str
    preference: int

    @property
    def is_hearsay(self) -> bool:
        """Whether it finds only the reporter's words or a hint, which any real error beats."""
        return self.wording.rank in ("told", "hint") and not self.message.is_fallback


def rules() -> Iterator[Rule]:
    for message in messages().values():
        patterns = [(wording, pattern) for wording in (message, *message.also) for pattern in wording.patterns]
        for preference, (wording, pattern) in enumerate(patterns):
            yield Rule(message, wording, pattern + wording.then, preference)


@cache
def _index() -> tuple[re2.Set, list[Rule]]:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    literals, ordered = re2.Set.SearchSet(options), list(rules())
    for rule in ordered:
        literals.Add(opening(rule.pattern))
    literals.Compile()
    return literals, ordered


@cache
def _wrappable(pattern: str) -> tuple[str, re.Pattern[str]]:
    """With its first word. Consoles fold long lines, so a space between the opening words may be a line break."""
    length, word = len(literal_source(pattern)), _BETWEEN_WORDS.split(literal_start(pattern))[0]
    return word, compiled(_BETWEEN_WORDS.sub(r"\\s{1,80}", pattern[:length]) + pattern[length:])


def _chunks(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(text):
        end = text.find("\n", start + _CHUNK) + 1 or len(text)
        yield start, end
        start = end


def _matches(pattern: str, text: str, chunks: list[tuple[int, int]]) -> Iterator[re.Match[str]]:
    spans: list[tuple[int, int]] = []
    for start, end in chunks:
        # Neighbours are joined, since a match may run over a line break.
        spans.append((spans.pop()[0] if spans and spans[-1][1] == start else start, end))
    return chain.from_iterable([matches_from(*_wrappable(pattern), text, start, end + 2000) for start, end in spans])


def _signature(lines: Lines, message: Message, match: re.Match[str]) -> str:
    if "{name}" in message.signature:
        return message.signature.replace("{name}", canonical_name(message, match["name"]))
    if "{text}" in message.signature:
        return message.signature.replace("{text}", normalise(lines.text[match.start("text") : match.end("text")]))
    return message.signature


def _joins_two_lines(lines: Lines, rule: Rule, match: re.Match[str]) -> bool:
    """Whether a line break in the opening words is no fold: the line is not full, or the next starts with a label."""
    if "\n" not in match[0] or "\n" in (words := literal_start(rule.pattern)):
        return False
    at = lines.text.find("\n", match.start(), match.start() + len(words))
    return at >= 0 and (len(lines.raw_line(lines.number(at))) < _NARROWEST_FOLD or bool(_LABEL.match(lines.text, at)))


def _hit(lines: Lines, rule: Rule, match: re.Match[str]) -> Hit | None:
    if _joins_two_lines(lines, rule, match):
        return None
    message, wording = rule.message, rule.wording
    offset = match.start("at" if "at" in match.re.groupindex else 0)
    start, end = surroundings(lines, offset, match.end())
    if wording.near:
        near = compiled(wording.near).search(lines.lower, start, end)
        if near is None:
            return None
        if near.start() < offset < near.end():
            offset = near.start()  # a denial is looked for before the whole phrase
        if near.groupdict().get("name"):
            match = near
    if wording.unless and compiled(wording.unless).search(lines.lower, start, end):
        return None
    rank = rank_in_context(lines, offset, Rank[wording.rank.upper()], warns=message.warns)
    signature = _signature(lines, message, match) if rank else ""
    if rank is None or not signature:
        return None
    return Hit(offset, lines.number(offset), signature, rank, message, rule.preference, vague=message.vague)


class Messages:
    """The listed messages in one report. `raised` are its exceptions."""

    def __init__(self, lines: Lines, raised: Iterable[Hit]) -> None:
        self._lines = lines
        self._hits: dict[int, list[Hit]] = {}
        self._seen_in: dict[int, list[tuple[int, int]]] = defaultdict(list)
        openings, self._rules = _index()
        for start, end in _chunks(lines.lower):
            for index in openings.Match(lines.lower_data[start : end + _LONGEST_OPENING]) or ():
                self._seen_in[index].append((start, end))
        numbers = {hit.number for hit in raised}
        said = b"\n".join([lines.lower_data[max(lines.start(number) - 1, 0) : lines.end(number)] for number in numbers])
        self._in_exceptions: list[int] = openings.Match(said + b"\n") or []

    def printed(self) -> list[Hit]:
        """What programs printed, and the reporter's own mentions of the same. Other words are not looked for."""
        shown = [index for index in self._seen_in if not self._rules[index].is_hearsay and self._find(index)]
        signatures = {self._rules[index].message.signature for index in (*shown, *self._in_exceptions)}
        return self._among(index for index in self._seen_in if self._rules[index].message.signature in signatures)

    def all(self) -> list[Hit]:
        return self._among(self._seen_in)

    def _among(self, indexes: Iterable[int]) -> list[Hit]:
        return [hit for index in sorted(indexes) for hit in self._find(index)]

    def _find(self, index: int) -> list[Hit]:
        if index not in self._hits:
            lines, rule = self._lines, self._rules[index]
            cancelled = rule.wording.unless_report and rule.wording.unless_report in lines.lower
            matches = [] if cancelled else both_ends(_matches(rule.pattern, lines.lower, self._seen_in[index]))
            self._hits[index] = [hit for match in matches if (hit := _hit(lines, rule, match))]
        return self._hits[index]
