"""Conditions that each database needs spelt its own way to be quick."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ARRAY, ColumnElement, Text, any_, bindparam, false, func, literal, or_


def among(dialect: str, column: ColumnElement[Any], name: str) -> ColumnElement[bool]:
    """Whether the column is in the list that the parameter `name` holds. On PostgreSQL that is one array."""
    if dialect == "sqlite":
        return column.in_(bindparam(name, expanding=True))
    return column == any_(bindparam(name, type_=ARRAY(column.type)))


def holds_word(dialect: str, text: ColumnElement[str], word: str) -> ColumnElement[bool]:
    """In any letter case. SQLite's LIKE ignores it as it is, and lower-casing each row first would double its time."""
    return (text.contains if dialect == "sqlite" else text.icontains)(word, autoescape=True)


def holds_any_word(dialect: str, text: ColumnElement[str], words: Sequence[str]) -> ColumnElement[bool]:
    """For words of lower-case ASCII letters and digits. PostgreSQL's ILIKE would lower-case the text for each."""
    if dialect == "sqlite":
        return or_(false(), *map(text.contains, words))
    return func.lower(text.collate("C")).like(any_(literal([f"%{word}%" for word in words], ARRAY(Text))))
