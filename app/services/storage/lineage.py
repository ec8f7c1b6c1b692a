"""Which symptom a report counts under.

A report always points at its own signature's symptom. A merge only points that symptom at another, and the
report is counted at every step up to the root, so undoing a merge is a subtraction.
"""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import asdict
from sqlalchemy import Connection, select

from app.db.direct import next_id, rows_where
from app.db.tables import symptoms
from app.services.records import Signed
from app.services.tokens import new_id


class Node(NamedTuple):
    id: int
    public_id: str
    merged_into: int | None
    statuses: int
    signature_hash: int
    signature: str


class Lineage:
    """Remembers what it has read, so make a new one after a merge."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._nodes: dict[int, Node] = {}

    def load(self, ids: Collection[int]) -> None:
        if missing := [symptom_id for symptom_id in ids if symptom_id not in self._nodes]:
            self._nodes |= {node.id: node for node in self._find("id", missing)}

    def path(self, symptom_id: int) -> list[Node]:
        """The symptom itself, then each that it was merged into."""
        if symptom_id not in self._nodes:
            self.load([symptom_id])
        nodes = [self._nodes[symptom_id]]
        return nodes if nodes[0].merged_into is None else nodes + self.path(nodes[0].merged_into)

    def root(self, symptom_id: int) -> Node:
        return self.path(symptom_id)[-1]

    def members(self, symptom_id: int) -> list[int]:
        """The symptom itself and all that were merged into it, at any depth."""
        found, level = [], [symptom_id]
        while level:
            found += level
            level = list(self._connection.scalars(select(symptoms.c.id).where(symptoms.c.merged_into.in_(level))))
        return found

    def find_or_create(self, sightings: Iterable[tuple[Signed, datetime]]) -> dict[int, int]:
        """Symptom ids by signature hash."""
        wanted = {signed.signature_hash: (signed, seen_at) for signed, seen_at in sightings}
        found = {node.signature_hash: node for node in self._find("signature_hash", wanted)}
        for signature_hash, (signed, seen_at) in wanted.items():
            node = found.get(signature_hash)
            if node is None:
                node = Node(next_id(self._connection, symptoms), new_id(), None, 0, signature_hash, signed.signature)
                row = node._asdict() | asdict(signed) | {"first_seen": seen_at, "last_seen": seen_at}
                self._connection.execute(symptoms.insert(), row)
                found[signature_hash] = node
            elif not node.signature:
                self.describe(node.id, signed)
            self._nodes[node.id] = node
        return {signature_hash: node.id for signature_hash, node in found.items()}

    def describe(self, symptom_id: int, signed: Signed) -> None:
        self._connection.execute(symptoms.update().where(symptoms.c.id == symptom_id), asdict(signed))

    def _find(self, column: str, values: Iterable[int]) -> Iterable[Node]:
        return map(Node._make, rows_where(self._connection, symptoms, Node._fields, (column,), zip(values)))
