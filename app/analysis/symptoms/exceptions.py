"""Finds the lines on which Python names an exception."""

import builtins
import re
from collections.abc import Iterator

from app.analysis.lines import Lines
from app.analysis.symptoms.context import rank_in_context
from app.analysis.symptoms.hits import Hit, both_ends, matches_from, surroundings
from app.analysis.symptoms.messages import Rank
from app.analysis.symptoms.normalise import normalise

# Literal starts keep these quick; the class's whole name is then read backwards from the match.
_ENDINGS = {
    word: re.compile(rf"{word}{guard}(?:\*{{0,2}}:(?!:)| *$)", re.MULTILINE)
    for word, guard in (("error", r"(?<=[a-z\d]error)"), ("exception", ""))
}
_BUILT_IN = frozenset(name.lower() for name in dir(builtins) if name.endswith("Error"))
_NAME_BEFORE = re.compile(r"(?<![\w.])(?:[A-Za-z_]\w*\.)*_?[A-Za-z]?\w*$")
# Other classes are known by their module: torch._dynamo.exc.Unsupported, subprocess.TimeoutExpired.
_QUALIFIED = re.compile(
    r"\n[a-z_]\w{1,40}+(?:\.[a-z_]\w{0,40}+){0,8}+\.[A-Z][a-z]\w{1,60}+(?<!Error)(?<!Warning)(?=: |\n)"
)
_GUTTER = " |│*`+"
_HANDLED = re.compile(r"\s{1,8}during handling of the above exception")
_IGNORED = re.compile(r"exception ignored (?:in|on|while)[^\n]*\n(?:(?:traceback| |file )[^\n]*\n){1,60}$")
# Programs raise and catch these to try one thing before another.
_CONTROL_FLOW = frozenset({"KeyError", "AttributeError", "IndexError", "StopIteration", "Empty", "TypeError"})
_VAGUE = re.compile(
    r"(?:\w+ index out of range|'NoneType' object (?:is not|has no len).*|(?:\w+ )?division by zero|<n>|"
    r"unknown error|failed|error|false|none|)$",
    re.IGNORECASE,
)
_SELF_EXPLAINING_WORDS = 3


def _is_class(name: str) -> bool:
    """A class starts with a capital, unlike hipGetLastError. A built-in one is known however it was typed."""
    return name.lower() in _BUILT_IN or (not name[:1].islower() and name.endswith(("Error", "Exception")))


def _names(lines: Lines) -> Iterator[tuple[int, int]]:
    text = lines.text
    for word, ending in _ENDINGS.items():
        for match in both_ends(matches_from(word, ending, lines.lower, 0, len(text))):
            name = _NAME_BEFORE.search(text, max(0, match.start() - 120), match.start())
            end = match.start() + len(match[0].rstrip(":* "))
            if name and _is_class(text[name.start() : end].rpartition(".")[2]):
                yield name.start(), end
    if "Traceback" in text or 'File "' in text:
        yield from ((match.start() + 1, match.end()) for match in both_ends(_QUALIFIED.finditer(text)))


def _message(lines: Lines, end: int, line_end: int) -> str:
    rest = lines.text[end:line_end].lstrip("*")
    if not rest.startswith(":") or rest.strip(_GUTTER + ":"):
        return rest[1:].lstrip(_GUTTER)
    # After a colon, the message may start on a line of its own. IPython prints the colon even when there is none.
    following = lines.text[line_end : line_end + 400].split("\n")[1:2]
    return following[0].strip(_GUTTER) if following else ""


def _hit(lines: Lines, start: int, end: int) -> Hit | None:
    line_start, line_end = surroundings(lines, start, end)
    kind = lines.text[start:end].rpartition(".")[2]
    before = lines.text[line_start:start].strip(_GUTTER)
    message = normalise(_message(lines, end, line_end))
    alone = not lines.text[end:line_end].strip(_GUTTER + ":")
    if before.endswith(("except", "raise", "class", "import")) or (before and (alone or kind == "Exception")):
        return None
    if kind == "Exception" and alone and 'File "' not in lines.text[max(0, start - 600) : start]:
        return None  # a heading
    rank = rank_in_context(lines, start, Rank.EXCEPTION)
    if rank is None:
        return None
    handled = kind in _CONTROL_FLOW and _HANDLED.match(lines.lower, line_end)
    if handled or _IGNORED.search(lines.lower, max(0, line_start - 4000), line_start):
        rank = Rank.WARNING
    vague = _VAGUE.match(message) is not None
    # Classes come and go between releases, so one is kept only where the message cannot stand without it.
    if vague or len(message.split()) < _SELF_EXPLAINING_WORDS:
        message = f"{kind}: {message}".removesuffix(": ")
    return Hit(start, lines.number(start), message, rank, None, exception=lines.text[start:end], vague=vague)


def find_exceptions(lines: Lines) -> Iterator[Hit]:
    return filter(None, (_hit(lines, start, end) for start, end in _names(lines)))
