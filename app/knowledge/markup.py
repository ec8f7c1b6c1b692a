"""Putting a report's words into Markdown so that they stay words."""

import re

_BACKTICKS = re.compile(r"`+")
# One class first, which the search skips to. `_` counts at the edge of a word, and `:` and `.` in a link.
_ACTIVE = re.compile(r"[\\`*\[\]<>|&~#!@_:.](?:(?<![_:.])|(?<=_)(?:(?<![^\W_]_)|(?![^\W_]))|(?<=:)(?=//)|(?<=www\.))")


def _ticks(text: str, least: int) -> str:
    runs = _BACKTICKS.findall(text) if "`" in text else ()
    return "`" * max([least, *(len(run) + 1 for run in runs)])


def fenced(text: str, language: str = "text") -> str:
    fence = _ticks(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def code(text: str) -> str:
    text = " ".join(text.split())
    ticks = _ticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def escaped(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", " ".join(text.split()))
