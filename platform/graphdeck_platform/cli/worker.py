import os
import sys
import warnings
from pathlib import Path

import click
from celery import signals
from celery.exceptions import SecurityWarning
from django.conf import settings

from graphdeck_platform.jobs.app import app
from graphdeck_platform.jobs.heartbeats import beating, repeating
from graphdeck_platform.jobs.leaving import leave, leave_soon
from graphdeck_platform.jobs.watch import Watch
from graphdeck_platform.processes import end_with_supervisor


@click.command("worker")
@click.option("--concurrency", default=4, show_default=True, type=click.IntRange(1), help="Jobs at once.")
def command(concurrency: int) -> None:
    """Run a Celery worker. Its jobs share one process, so start more workers to use more cores."""
    end_with_supervisor()
    warnings.simplefilter("ignore", SecurityWarning)  # Celery's, about root, which is the operator's choice.
    sys.__stdout__ = Path(os.devnull).open("w")  # type: ignore[misc]  # noqa: SIM115  # Celery's farewell is not JSON.
    signals.worker_shutting_down.connect(lambda **details: leave_soon(), weak=False)
    # Threads, because SQLite connections and held locks must not cross a fork.
    worker = app.Worker(
        pool_cls="threads",
        concurrency=concurrency,
        quiet=True,
        loglevel=settings.LOG_LEVEL,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    with beating("worker"), repeating(Watch().look, 1):
        worker.start()
    leave(worker.exitcode or 0)
