import asyncio

import pytest

from app.config import Settings
from app.db.migrate import migrate
from app.services.intake.jobs import Early
from app.services.runtime import Service
from tests.support.audit import assert_counts_are_right


@pytest.fixture
def service(new_database):
    """Runs its jobs in this process, so that a test can change how text is read. `service.do` awaits a call."""
    service = Service(Settings(database_url=new_database()))
    migrate(service.database)

    async def run_here(job, snapshot, *arguments):
        result = job(snapshot, *arguments)
        if not isinstance(result, Early):
            return result
        rest = asyncio.get_running_loop().create_future()
        rest.set_result(result.rest())
        return Early(result.first, rest)

    service.pool.run = service.pool.run_long = run_here
    with asyncio.Runner() as runner:
        service.do = runner.run
        yield service
    assert_counts_are_right(service.database)
    service.database.close()
