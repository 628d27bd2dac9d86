import click
from django.conf import settings
from django_celery_beat.models import PeriodicTasks

from graphdeck_platform.jobs.app import app
from graphdeck_platform.jobs.heartbeats import beating
from graphdeck_platform.processes import end_with_supervisor


@click.command("beat")
def command() -> None:
    """Run the scheduler, Celery beat. One is enough for an installation."""
    end_with_supervisor()
    PeriodicTasks.update_changed()  # Without a stamp to compare with, beat overlooks the first change for five minutes.
    with beating("scheduler"):
        app.Beat(quiet=True, max_interval=2, loglevel=settings.LOG_LEVEL).run()
