"""The Celery app and its tasks. A message only wakes a worker, so losing or repeating one does no harm."""

from typing import Any

from celery import Celery, signals
from django.conf import settings
from django.db import connection

from graphdeck_platform.operations.logs import new_request_id, request_id

app = Celery("graphdeck", fixups=[])
app.conf.update(
    task_ignore_result=True,
    task_default_queue="graphdeck",
    task_publish_retry=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    worker_prefetch_multiplier=8,
    worker_cancel_long_running_tasks_on_connection_loss=True,  # None acknowledges late, so this only ends a warning.
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    beat_scheduler="django_celery_beat.schedulers:DatabaseScheduler",
    result_expires=None,
    timezone="UTC",
)
if settings.REDIS_URL:
    app.conf.update(
        broker_url=settings.REDIS_URL,
        broker_transport_options={"socket_connect_timeout": 3, "socket_timeout": 10, "max_retries": 0},
    )
else:
    app.conf.update(
        broker_url="filesystem://localhost",
        broker_transport="graphdeck_platform.jobs.broker:Transport",
        broker_transport_options={"folder": str(settings.HOME / "broker"), "polling_interval": 0.05},
    )


@signals.setup_logging.connect
def keep_logging(**details: Any) -> None:
    """While this signal has a receiver, Celery leaves logging as the settings made it."""


class Task(app.Task):  # type: ignore[name-defined]
    def before_start(self, *arguments: Any) -> None:
        request_id.set(self.request.get("cause") or new_request_id())

    def after_return(self, *arguments: Any) -> None:
        connection.close()


@app.task(name="graphdeck.work", base=Task)
def work(graph_id: int) -> None:
    from graphdeck_platform.jobs.steps import stepper
    from graphdeck_platform.models import Graph
    from graphdeck_platform.sync.working import work

    for graph in Graph.objects.filter(pk=graph_id):
        stepper.look(graph)
    work(graph_id)


@app.task(name="graphdeck.scheduled_sync", base=Task)
def scheduled_sync(source_id: int) -> None:
    from graphdeck_platform.models import Source
    from graphdeck_platform.sync.requests import request_sync

    for source in Source.objects.synced().filter(pk=source_id):
        request_sync(source.graph, [source.slug], trigger="schedule", actor="schedule")


@app.task(name="graphdeck.upkeep", base=Task)
def upkeep() -> None:
    from graphdeck_platform.jobs.upkeep import upkeep

    upkeep()
