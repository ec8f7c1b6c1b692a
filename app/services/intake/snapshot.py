"""The known issues and votes of one moment, in a form that can be sent to a worker."""

from functools import cached_property
from typing import Any, NamedTuple

from app.knowledge.catalogue import Catalogue, build_catalogue
from app.knowledge.model import Fix, Outcomes


class Edits:
    """What maintainers have done to the built-in catalogue."""

    def __init__(
        self, revision: str, documents: dict[str, str], disabled: frozenset[str], fixes: dict[str, tuple[Fix, ...]]
    ) -> None:
        self.revision, self.documents, self.disabled, self.fixes = revision, documents, disabled, fixes
        self.step_summaries: dict[str, tuple[str, ...]] = {}  # by slug, as lists come to need them

    @cached_property
    def catalogue(self) -> Catalogue:
        return build_catalogue(self.documents, self.disabled, self.fixes)

    def with_document(self, slug: str, document: str) -> Edits:
        fixes = {other: fixes for other, fixes in self.fixes.items() if other != slug}
        return Edits(self.revision, self.documents | {slug: document}, self.disabled - {slug}, fixes)

    def __reduce__(self) -> tuple[Any, ...]:
        # Compiled patterns do not travel.
        return Edits, (self.revision, self.documents, self.disabled, self.fixes)


class Snapshot(NamedTuple):
    edits: Edits
    votes_revision: str
    outcomes: Outcomes

    @property
    def catalogue(self) -> Catalogue:
        return self.edits.catalogue
