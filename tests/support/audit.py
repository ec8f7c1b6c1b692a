"""Works every kept count out again from the reports alone, without the ledger's code."""

import json
from collections import Counter, defaultdict

from app.db.tables import COUNTERS, SEGMENT, clusters, reports, segments, symptoms, tallies
from app.services.statuses import from_bits


def assert_counts_are_right(database):
    with database.read() as connection:
        check(connection)


def check(connection):
    rows = {
        table: connection.execute(table.select()).all() for table in (reports, symptoms, clusters, segments, tallies)
    }
    parents = {row.id: row.merged_into for row in rows[symptoms]}
    under = defaultdict(list)
    for report in rows[reports]:
        symptom = report.symptom_id
        while symptom:
            under[symptom].append(report)
            symptom = parents[symptom]

    copies = Counter(report.text_hash for report in rows[reports] if report.first_copy)
    assert copies == dict.fromkeys((report.text_hash for report in rows[reports]), 1)

    for row in rows[symptoms]:
        assert counters(row) == expected(under[row.id])
        assert set(from_bits(row.statuses)) == {
            c.status for c in rows[clusters] if c.symptom_id == row.id and c.reports
        }
        if dates := [report.seen_at for report in under[row.id]]:
            assert (row.first_seen, row.last_seen) == (min(dates), max(dates))

    cells = defaultdict(list)
    for symptom, members in under.items():
        for report in members:
            cells[symptom, report.gfx, report.rocm].append(report)
    kept = {(row.symptom_id, row.gfx, row.rocm): counters(row) for row in rows[clusters] if any(counters(row))}
    assert kept == {cell: expected(members) for cell, members in cells.items()}

    facts = Counter(
        (symptom, *(getattr(r, name) for name in SEGMENT)) for symptom, members in under.items() for r in members
    )
    assert {tuple(row[:-1]): row.reports for row in rows[segments]} == facts

    labels = Counter(
        (symptom, *label)
        for symptom, members in [*under.items(), (0, rows[reports])]
        for r in members
        for label in labels_of(r)
    )
    for symptom, members in under.items():
        labels.update(
            (symptom, fact, getattr(report, fact)) for report in members for fact in ("gfx", "rocm", "torch", "cause")
        )
    for report in (report for report in rows[reports] if report.symptom_id):
        labels.update(
            [(0, "cell", f"{report.gfx} {report.rocm}"), (0, "torch", report.torch), (0, "cause", report.cause)]
        )
    assert {tuple(row[:-1]): row.reports for row in rows[tallies]} == labels


def counters(row):
    return [getattr(row, name) for name in COUNTERS]


def expected(members):
    distinct = [report for report in members if report.first_copy]
    return [
        len(members),
        len(distinct),
        sum(report.week in (0, 1) for report in distinct),
        sum(report.week == 0 for report in distinct),
        sum(report.confidence != "likely" for report in members),
        sum(report.regression == "suspected" for report in members),
        sum((report.cause, report.confidence) == ("not-rocm", "likely") for report in members),
    ]


def labels_of(report):
    return [
        ("issue", f"{report.known_issue} {report.confidence}"),
        ("os", report.os),
        *[("day", f"{report.seen_at:%Y-%m-%d}")] * report.first_copy,
        *[("suspect", report.known_issue)] * (report.regression == "suspected"),
        *(("trait", trait) for trait in report.traits.split()),
        *(
            ("vote", f"{step} {report.gfx} {report.rocm} {word}")
            for step, word in json.loads(report.outcomes or "{}").items()
        ),
    ]
