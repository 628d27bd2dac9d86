import contextlib
from types import SimpleNamespace

from click.testing import CliRunner


def test_a_scheduler_that_started_on_an_empty_installation_sees_the_first_change(deck, monkeypatch):
    from django_celery_beat.models import PeriodicTasks
    from django_celery_beat.schedulers import DatabaseScheduler

    from graphdeck_platform.cli import beat

    seen = []

    def run():
        scheduler = DatabaseScheduler(beat.app, lazy=True)
        scheduler._finalize.cancel()
        seen.append(scheduler.schedule_changed())
        PeriodicTasks.update_changed()  # As a restore does, once.
        seen.append(scheduler.schedule_changed())

    PeriodicTasks.objects.all().delete()
    monkeypatch.setattr(beat, "beating", contextlib.nullcontext)
    monkeypatch.setattr(beat.app, "Beat", lambda **options: SimpleNamespace(run=run))
    CliRunner().invoke(beat.command, catch_exceptions=False)
    assert seen == [False, True]
