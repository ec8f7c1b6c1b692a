"""A place in a report that may be its failure."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from app.analysis.lines import Lines
from app.analysis.symptoms.messages import Message, Rank

_FROM_START = 40
_FROM_END = 20
_REACH = 500


class Hit(Struct):
    offset: int
    number: int
    signature: str
    rank: Rank
    message: Message | None  # None: a Python exception that is not listed
    preference: int = 0  # the pattern's place among its message's
    exception: str | None = None
    vague: bool = False

    @property
    def is_fallback(self) -> bool:
        return self.message is None or self.message.is_fallback


def matches_from(word: str, pattern: re.Pattern[str], text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    """For a pattern that starts with this word, which `str.find` reaches several times sooner."""
    first = text.find(word, start, end)
    return pattern.finditer(text, first if first >= 0 else end, end)


def both_ends[Item](items: Iterator[Item]) -> list[Item]:
    """The first and last few, so that a log that repeats itself costs little and its last error is still seen."""
    return [*islice(items, _FROM_START), *deque(items, _FROM_END)]


def surroundings(lines: Lines, start: int, end: int) -> tuple[int, int]:
    """The span widened to whole lines, or by a bounded amount where they are very long."""
    floor, ceiling = max(0, start - _REACH), min(len(lines.text), end + _REACH)
    line_end = lines.text.find("\n", end, ceiling)
    return max(floor, lines.text.rfind("\n", floor, start) + 1), ceiling if line_end < 0 else line_end
