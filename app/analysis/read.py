"""Everything that is read from a redacted report."""

from collections.abc import Sequence

from app.analysis.environment import read_environments
from app.analysis.lines import Lines
from app.analysis.model import Reading
from app.analysis.symptoms.reader import read_symptoms

# Raise this when the same text would be read differently, so that stored reports are read again.
ANALYSIS_VERSION = 1


def read(text: str) -> Reading:
    return read_each([Lines(text)])[0]


def read_each(reports: Sequence[Lines]) -> list[Reading]:
    parts = zip(read_environments(reports), read_symptoms(reports), strict=True)
    return [Reading(environment, *failure) for environment, failure in parts]
