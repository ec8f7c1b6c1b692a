"""Tally each symptom's torch versions and causes, and on SQLite keep a cell's counts in its index"""

from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for fact in ("torch", "cause"):
        op.execute(
            f"INSERT INTO tallies (symptom_id, kind, label, reports) SELECT symptom_id, '{fact}', {fact}, sum(reports) "
            f"FROM segments GROUP BY symptom_id, {fact}"
        )
    if op.get_bind().dialect.name == "sqlite":
        counts = ["reports", "texts", "recent", "this_week", "unexplained", "suspects"]
        op.drop_index("ix_clusters_cell", "clusters")
        op.create_index("ix_clusters_cell_counts", "clusters", ["gfx", "rocm", "symptom_id", "status", *counts])
