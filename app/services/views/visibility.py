"""What strangers may see of a symptom. Every query that shows or matches a title goes through here."""

from functools import cache

from sqlalchemy import ColumnElement, case, func, null, or_, select, true

from app.analysis.symptoms import FAMILIES
from app.db.tables import symptoms

_about_rocm = symptoms.c.reports > symptoms.c.not_rocm

# Its title holds no reporter's words, or a maintainer has published it.
PUBLIC = or_(symptoms.c.published, symptoms.c.recognised & _about_rocm)


@cache
def listed(*, private: bool) -> ColumnElement[bool]:
    """Strangers see that a symptom exists, and its counts, even without its title."""
    return (symptoms.c.reports > 0) & (true() if private else or_(symptoms.c.published, _about_rocm))


@cache
def title(*, private: bool) -> ColumnElement[str]:
    """NULL where it is withheld."""
    own = func.coalesce(symptoms.c.custom_title, func.nullif(symptoms.c.title, ""))
    if not private:
        return case((symptoms.c.published, own), (PUBLIC, symptoms.c.title), else_=null())
    # A symptom whose own reports are gone may still show those merged into it.
    member = symptoms.alias()
    borrowed = select(func.max(member.c.title)).where(member.c.merged_into == symptoms.c.id).scalar_subquery()
    return func.coalesce(own, func.nullif(borrowed, ""))


def words(*, private: bool) -> ColumnElement[str]:
    """What a search may match. A symptom's own title is the start of its signature."""
    return func.coalesce(symptoms.c.custom_title, "") + " " + symptoms.c.signature if private else title(private=False)


def stand_in(family: str) -> str:
    label = FAMILIES.get(family) if family != "other" else None
    return f"Unpublished symptom ({label})" if label else "Unpublished symptom"
