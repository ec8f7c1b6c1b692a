"""The `when` language of known issues: `os = windows and rocm >= 6.2 or not container`.

Logic is three-valued. None is unknown, and stays unknown under `not`.
"""

import operator
import re
from collections.abc import Callable, Mapping
from fnmatch import translate
from functools import lru_cache

from msgspec import Struct

from app.knowledge.versions import compare, numbers

Value = bool | str | None
Values = Mapping[str, Value]

_CLAUSE = re.compile(r"(?:(not|known|unknown) )?([A-Za-z][\w.+-]*)(?: ?(!=|<=|>=|=|<|>) ?([^=<>]+))?")
_VERSION = re.compile(r"\d+(?:[.-]\d+)*")
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Clause(Struct, frozen=True):
    fact: str
    test: Callable[[Value], bool | None]
    operands: tuple[str, ...] = ()


class Condition(Struct, frozen=True):
    """Holds when every clause of some alternative does."""

    alternatives: tuple[tuple[Clause, ...], ...]

    @property
    def clauses(self) -> list[Clause]:
        return [clause for alternative in self.alternatives for clause in alternative]

    def holds(self, values: Values) -> bool | None:
        verdict: bool | None = False
        for alternative in self.alternatives:
            settled = True
            for clause in alternative:
                result = clause.test(values[clause.fact])
                if result is False:
                    break
                if result is None:
                    settled = False
            else:
                if settled:
                    return True
                verdict = None
        return verdict

    def given(self, fact: str, value: str) -> Condition:
        """What is left to test once this fact is known. With no alternative left, it never holds."""
        return Condition(
            tuple(
                tuple(clause for clause in alternative if clause.fact != fact)
                for alternative in self.alternatives
                if all(clause.test(value) for clause in alternative if clause.fact == fact)
            )
        )

    def grounds(self, values: Values) -> list[str]:
        """The facts of the first alternative that holds."""
        for alternative in self.alternatives:
            if all(clause.test(values[clause.fact]) for clause in alternative):
                return [clause.fact for clause in alternative]
        return []


@lru_cache(maxsize=4096)
def parse_condition(source: str) -> Condition:
    """An empty condition always holds. Raises ValueError on one that cannot be read."""
    words = " ".join(source.split())
    if not words:
        return Condition(((),))
    return Condition(tuple(tuple(map(_parse_clause, part.split(" and "))) for part in words.split(" or ")))


def facts_in(source: str) -> frozenset[str]:
    return frozenset(clause.fact for clause in parse_condition(source).clauses)


def _parse_clause(source: str) -> Clause:
    parts = _CLAUSE.fullmatch(source)
    if not parts or (parts[3] and parts[1] in ("known", "unknown")):
        raise ValueError(f"cannot read {source!r}; write FACT, not FACT, known FACT, unknown FACT or FACT = VALUE")
    prefix, fact, sign, operand = parts.groups()
    if prefix in ("known", "unknown"):
        return Clause(fact, lambda value: (value is None) == (prefix == "unknown"))
    operands = tuple(word.strip() for word in operand.split(",")) if sign else ()
    test = _is_set if not sign else _ordering(sign, operand) if sign in _ORDERINGS else _one_of(operands)
    if (prefix == "not") != (sign == "!="):
        return Clause(fact, lambda value: None if (result := test(value)) is None else not result, operands)
    return Clause(fact, test, operands)


def _is_set(value: Value) -> bool | None:
    return None if value is None else value not in (False, "false")


def _ordering(sign: str, operand: str) -> Callable[[Value], bool | None]:
    if not _VERSION.fullmatch(operand):
        raise ValueError(f"{sign} needs one version, number or date, not {operand!r}")
    bound, holds = numbers(operand), _ORDERINGS[sign]

    def test(value: Value) -> bool | None:
        order = compare(numbers(value), bound) if isinstance(value, str) else None
        return None if order is None else holds(order, 0)

    return test


def _one_of(operands: tuple[str, ...]) -> Callable[[Value], bool | None]:
    words = {word.lower() for word in operands}
    releases = tuple(word + end for word in words if "." in word and _VERSION.fullmatch(word) for end in ".+-a")
    wildcards = [re.compile(translate(word)) for word in words if "*" in word or "?" in word]

    def test(value: Value) -> bool | None:
        if value is None:
            return None
        value = str(value).lower()
        return value in words or value.startswith(releases) or any(pattern.match(value) for pattern in wildcards)

    return test
