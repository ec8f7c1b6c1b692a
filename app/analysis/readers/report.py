"""A report as readers see it, and the phrases by which they find their format in it.

One scan tells which phrases can occur at all, so a reader costs next to nothing when its format is absent.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice, repeat
from typing import Any

import re2

from app.analysis.folding import fold

MOST_MATCHES = 120  # of one cue; a log that says something more often says nothing new
_LONG_TEXT = 32_000
_BLOCK = 2**11  # a text is searched for a cue only in the blocks that hold it
_LONGEST_CUE = 64
_MOST_TRIES = 600  # in a long text, a cue that is commoner than twice this is tried only near either end
_LONGEST_LINE = 600  # how far a line is followed on either side of a match

# Values for `not_after`.
WORD = "a-z0-9_"
TOKEN = r"a-z0-9_./\\\-=~+"  # also rules out the inside of a path, an address or a version
LINE = r"^\n"  # only at the start of a line

_cues: list[tuple[str, Phrase]] = []


class Phrase:
    """Any of some literal cues, separated by "|", then the pattern `rest`. Both are matched against folded text.

    `not_after` is the inside of a character class. Make phrases at import, and bound every repeat in `rest`,
    so that time stays linear. `reach` is the most characters that a match can take, with what it looks ahead at.
    """

    def __init__(self, cues: str, rest: str = "", not_after: str = "", reach: int = 512) -> None:
        self.rest = rest
        self.not_after = not_after
        self.reach = reach
        _cues.extend((cue, self) for cue in cues.split("|"))


@cache
def _pattern(cue: str, phrase: Phrase) -> re.Pattern[str]:
    # A pattern that starts with a literal is searched for many times faster than any other.
    literal = re.escape(cue)
    guard = f"(?<![{phrase.not_after}]{literal})" if phrase.not_after else ""
    return re.compile(f"{literal}{guard}(?:{phrase.rest})", re.MULTILINE)


@cache
def _scanner(count: int) -> Any:
    scanner = re2.Set.SearchSet()
    for cue, _ in _cues[:count]:
        scanner.Add(re.escape(cue).encode())
    scanner.Compile()
    return scanner


def _outermost(text: str, cue: str, blocks: list[int]) -> Iterator[int]:
    """Where a cue starts in these blocks, leaving out the middle places if there are very many."""
    reach = _BLOCK + len(cue) - 1
    seen, newest = 0, -1
    for block in blocks:
        at = block - 1
        while (at := text.find(cue, at + 1, block + reach)) >= 0 and seen < _MOST_TRIES:
            yield at
            seen, newest = seen + 1, at
    if seen < _MOST_TRIES:
        return
    last: list[int] = []
    at = len(text)
    for block in reversed(blocks):
        while (
            len(last) < _MOST_TRIES and (found := text.rfind(cue, max(block, newest + 1), min(at, block + reach))) >= 0
        ):
            last.append(at := found)
    yield from reversed(last)


class Report:
    def __init__(self, text: str) -> None:
        self.text = text
        self.folded = fold(text)
        self._present: dict[Phrase, dict[str, list[int]]] = {}  # for each cue, where the blocks that hold it start
        scanner, data = _scanner(len(_cues)), self.folded.encode()
        blocks: dict[int, list[int]] = defaultdict(list)
        for block in range(0, len(data), _BLOCK):
            for index in scanner.Match(data[block : block + _BLOCK + _LONGEST_CUE]) or ():
                blocks[index].append(block)
        for index in sorted(blocks):
            cue, phrase = _cues[index]
            self._present.setdefault(phrase, {})[cue] = blocks[index]

    def has(self, phrase: Phrase) -> bool:
        """Whether one of its cues occurs, whatever surrounds it. This takes no search."""
        return phrase in self._present

    def find(self, phrase: Phrase, most: int = MOST_MATCHES) -> Sequence[re.Match[str]]:
        """Matches in the folded text, in order."""
        if phrase not in self._present:
            return ()
        cues = self._present[phrase]
        found: list[re.Match[str]] = []
        for cue, blocks in cues.items():
            pattern = _pattern(cue, phrase)
            if len(self.folded) < _LONG_TEXT:
                start, end = self.folded.find(cue, blocks[0]), blocks[-1] + _BLOCK + phrase.reach
                found += islice(pattern.finditer(self.folded, start, end), most)
            else:
                tries = map(pattern.match, repeat(self.folded), _outermost(self.folded, cue, blocks))
                found += islice(filter(None, tries), most)
        if len(cues) > 1:
            found.sort(key=re.Match.start)
        return found

    def first(self, phrase: Phrase) -> re.Match[str] | None:
        if phrase not in self._present:
            return None
        found = self.find(phrase, 1)
        return found[0] if found else None

    def spelt(self, match: re.Match[str], group: int | str = 1) -> str:
        """A group as the report spells it."""
        return self.text[match.start(group) : match.end(group)].strip()

    def head(self, at: int) -> str:
        """The folded line up to an offset."""
        return self.folded[at - _LONGEST_LINE if at > _LONGEST_LINE else 0 : at].rpartition("\n")[2]

    def tail(self, at: int) -> str:
        """The folded line from an offset on."""
        return self.folded[at : at + _LONGEST_LINE].partition("\n")[0]

    def lines_above(self, at: int, count: int) -> list[str]:
        """The nearest folded lines before the one at an offset that are not blank, nearest first."""
        above = self.folded[max(0, at - 2 * _LONGEST_LINE) : at].rsplit("\n", 3 * count + 2)[-2::-1]
        return list(islice(filter(None, map(str.strip, above)), count))
