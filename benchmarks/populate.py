"""Fill TRIAGE_DATABASE_URL with many reports: python -m benchmarks.populate 1000000

Reading each would take an hour, so `--distinct` reports are read for real and then stored again and again, under
other symptoms, dates and text hashes. Rows, documents and counts are written by the product's own code.
"""

import argparse
import random
import sys
from datetime import timedelta

from msgspec.structs import replace

from app.analysis.text import Upload
from app.cli.setup import configured, database_of
from app.services.desk import edits
from app.services.intake import jobs
from app.services.records import Analysed, now
from app.services.storage import store
from app.services.storage.store import NewReport, new_report_id
from benchmarks.generator import ERRORS, report

_BATCH = 5000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=int)
    parser.add_argument("--distinct", type=int, default=20_000)
    parser.add_argument("--days", type=int, default=365, help="over which they are spread")
    options = parser.parse_args()
    chance, snapshot = random.Random(0), edits.NOT_LOADED

    def read(text: str) -> Analysed:
        return jobs.prepare(snapshot, [[Upload(None, text.encode())]], len(text) * 2).first[0]

    samples = [read(report(number)) for number in range(min(options.distinct, options.reports))]
    symptoms = [read(report(0, 0, error)).symptom for error in ERRORS]
    rare = [symptom for symptom in symptoms if symptom and not symptom.recognised]
    weights = [1 / rank for rank, symptom in enumerate(symptoms, 1) if symptom and not symptom.recognised]
    with configured() as settings, database_of(settings) as database:
        for start in range(0, options.reports, _BATCH):
            batch = []
            for number, other in enumerate(
                chance.choices(rare, weights, k=min(_BATCH, options.reports - start)), start
            ):
                sample = chance.choice(samples)
                symptom = sample.symptom if sample.symptom and sample.symptom.recognised else other
                facts = replace(sample.facts, text_hash=chance.getrandbits(63))
                # More arrive as time goes on.
                date = now() - timedelta(days=options.days * (1 - number / options.reports) ** 2)
                secret = {"secret_hash": chance.randbytes(32)}
                batch.append(NewReport(Analysed(facts, symptom, sample.body), new_report_id(), date, secret))
            with database.write() as connection:
                store.insert(connection, batch)
            print(f"{start + len(batch):,}", end="\r", file=sys.stderr)


if __name__ == "__main__":
    main()
