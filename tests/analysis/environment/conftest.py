from textwrap import dedent

import pytest

from app.analysis.environment import read_environments
from app.analysis.lines import Lines


@pytest.fixture(scope="session")
def read():
    return lambda text: read_environments([Lines(dedent(text).strip("\n"))])[0]
