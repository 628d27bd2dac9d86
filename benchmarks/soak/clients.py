"""Assistants that read and write, and note every promise that they see broken."""

import collections
import contextlib
import random
import re
import threading
from dataclasses import dataclass, field
from typing import Any

import httpx

from benchmarks.soak.stack import Stack

SYNCED = "MATCH (e:Entity) WHERE e.name STARTS WITH 'S' RETURN e.entityType AS name, count(*) AS count"
_TEAM = re.compile(r"team\d+")
_PAUSE_SECONDS = 1.5


class Unanswered(Exception):
    """The call failed, as it may while a part is down."""


@dataclass
class Record:
    """Threads only append to these lists."""

    acknowledged: list[tuple[str, str]] = field(default_factory=list)
    outcomes: list[str] = field(default_factory=list)
    broken: dict[str, list[str]] = field(default_factory=lambda: collections.defaultdict(list))


class Client:
    def __init__(self, stack: Stack, team: str, record: Record, http: httpx.Client, number: int = 0) -> None:
        self._stack, self._team, self._record, self._http = stack, team, record, http
        self._number, self._random, self._writes = number, random.Random(number), 0

    def call(self, tool: str, /, *, at: str = "", **arguments: Any) -> dict[str, Any]:
        """Ask either replica. `at` is another team's endpoint."""
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        headers = {"Authorization": f"Bearer {self._stack.tokens[self._team]}", "Accept": "application/json"}
        url = f"{self._random.choice(self._stack.urls)}/mcp/{at or self._team}"
        try:
            response = self._http.post(url, json=message, headers=headers)
        except httpx.TransportError as error:
            raise self._failed(type(error).__name__) from None
        if set(_TEAM.findall(response.text)) - {self._team, arguments.get("graph")}:
            self._record.broken["isolation"].append(f"{self._team} got {response.text[:300]}")
        if response.status_code == 500 or "unexpectedly" in response.text:
            self._record.broken["explained"].append(f"{tool}: {response.text[:200]}")
        result = response.json().get("result") if response.status_code == 200 else None
        if result is None or result.get("isError"):
            raise self._failed(f"{tool}: {result['content'][0]['text']}" if result else f"HTTP {response.status_code}")
        self._record.outcomes.append("answered")
        return dict(result["structuredContent"])

    def _failed(self, cause: str) -> Unanswered:
        self._record.outcomes.append(_TEAM.sub("T", cause)[:80])
        return Unanswered(cause)

    def work(self, done: threading.Event) -> None:
        steps = [self._write, self._search, self._count, self._trespass]
        while not done.wait(self._random.uniform(0, 2 * _PAUSE_SECONDS)):
            try:
                with contextlib.suppress(Unanswered):
                    self._random.choices(steps, [8, 6, 5, 1])[0]()
            except Exception as error:
                self._record.broken["explained"].append(f"an answer could not be read: {error!r}")

    def _write(self) -> None:
        self._writes += 1
        name = f"{self._team} note {self._number}.{self._writes}"
        self.call("create_entities", entities=[{"name": name, "entityType": "note", "observations": ["a shared word"]}])
        self._record.acknowledged.append((self._team, name))
        if not self.call("open_nodes", names=[name])["entities"]:
            self._record.broken["writes"].append(f"{name} was not there for the next read")

    def _search(self) -> None:
        self.call(self._random.choice(["search_nodes", "search"]), query="shared", limit=10)

    def _count(self) -> None:
        answer = self.call("query_neo4j", query=SYNCED)
        is_whole = [one["count"] for one in answer["items"]] == [self._stack.rows_of(self._team)]
        if not is_whole and not answer["meta"]["warnings"]:
            self._record.broken["whole"].append(f"{self._team} got {answer['items']} with no warning")

    def _trespass(self) -> None:
        other = self._random.choice([team for team in self._stack.teams if team != self._team])
        self.call("read_graph", **self._random.choice([{"at": other}, {"graph": other}]))
        self._record.broken["isolation"].append(f"{self._team} was let in to {other}")
