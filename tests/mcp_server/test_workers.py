import asyncio
import threading

from mcp_server import workers
from mcp_server.limits import Limiter, Limits


class Endless:
    seconds, outcome = 3600, None

    def __init__(self):
        self.released = threading.Event()

    def run(self, progress):
        self.released.wait()

    def abandon(self, outcome, reason):
        self.outcome = outcome
        return True

    def result(self):
        return {}


def test_a_call_that_a_stop_cuts_off_is_audited(monkeypatch):
    monkeypatch.setattr(workers, "_DRAIN_SECONDS", 0.01)
    monkeypatch.setattr(workers, "_LAST_SECONDS", 30)
    attempt, audited = Endless(), []

    async def stop_during_it():
        pool = workers.Workers(Limiter(Limits()), audited.extend, lambda work: work())
        call = asyncio.create_task(pool.call("token", attempt, None))
        await asyncio.sleep(0)
        call.cancel()
        await pool.aclose()
        attempt.released.set()

    asyncio.run(stop_during_it())
    assert (audited, attempt.outcome) == ([attempt], "timeout")
