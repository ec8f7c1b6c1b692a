"""Tally each symptom's torch versions and causes"""

from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for fact in ("torch", "cause"):
        op.execute(
            f"INSERT INTO tallies (symptom_id, kind, label, reports) SELECT symptom_id, '{fact}', {fact}, sum(reports) "
            f"FROM segments GROUP BY symptom_id, {fact}"
        )
