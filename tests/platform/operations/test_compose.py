"""docker-compose.yml's own commands and settings, run as processes. Only host names and ports are replaced."""

import contextlib
import json
import os
import re
import secrets
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.fixtures.console import Page
from tests.fixtures.postgres import local_postgres
from tests.fixtures.redis import RedisServer
from tests.fixtures.running import Installation
from tests.services import eventually, free_port

pytestmark = pytest.mark.server

ROOT = Path(__file__).parents[3]
REQUIRED = re.findall(r"^(\w+)=$", (ROOT / ".env.example").read_text(), re.MULTILINE)
RATE = 60


def configured(command, folder, settings):
    shutil.copy(ROOT / "docker-compose.yml", folder)
    filled = "".join(f"{name}={value}\n" for name, value in settings.items())
    (folder / ".env").write_text((ROOT / ".env.example").read_text() + filled)
    bare = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    return subprocess.run(
        [*command, "config", "--format", "json"], cwd=folder, env=bare, capture_output=True, text=True
    )


class Container(Installation):
    """One service's process, in a home of its own."""

    def __init__(self, folder, service, addresses):
        self.port = free_port()
        self.service, self._addresses = service, {**addresses, "0.0.0.0": "127.0.0.1", "8000": str(self.port)}
        super().__init__(folder, **{name: self._local(value) for name, value in service["environment"].items()})
        self.url = f"http://127.0.0.1:{self.port}"
        program, *arguments = map(self._local, service["command"])
        assert program == "graphdeck"
        self.process = self.start(*arguments)

    def _local(self, text):
        pattern = "|".join(map(re.escape, self._addresses))
        return re.sub(rf"\b({pattern})\b", lambda found: self._addresses[found[0]], text)

    def is_healthy(self):
        assert self.process.poll() is None, self.process.log.read_text()
        _, program, *arguments = map(self._local, self.service["healthcheck"]["test"])
        command = [Path(sys.executable).with_name(program), *arguments]
        return not subprocess.run(command, env=self.environ, capture_output=True).returncode

    def lines(self):
        return [json.loads(line) for line in self.process.log.read_text().splitlines()]

    def post(self, token):
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "list_graphs", "arguments": {}}}
        headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
        return httpx.post(f"{self.url}/mcp/shop", json=call, headers=headers, timeout=60).status_code


@pytest.fixture(scope="module")
def stack(compose_command, tmp_path_factory, neo4j_address):
    folder = tmp_path_factory.mktemp("compose")
    given = {name: secrets.token_hex(16) for name in [*REQUIRED, "GRAPHDECK_METRICS_TOKEN"]}
    given["NEO4J_PASSWORD"] = neo4j_address.password
    done = configured(compose_command, folder, {**given, "GRAPHDECK_TOKEN_RATE": RATE})
    assert done.returncode == 0, done.stderr
    services = json.loads(done.stdout)["services"]
    with contextlib.ExitStack() as running:
        password = services["postgres"]["environment"]["POSTGRES_PASSWORD"]
        postgres = running.enter_context(local_postgres(*services["postgres"]["command"][1:], password=password))
        postgres.create(services["postgres"]["environment"]["POSTGRES_DB"])
        redis = RedisServer(folder, *services["redis"]["command"][1:])
        running.callback(redis.stop)
        redis.start()
        addresses = {"postgres:5432": f"127.0.0.1:{postgres.port}", "redis:6379": f"127.0.0.1:{redis.port}"}
        addresses["bolt://neo4j:7687"] = neo4j_address.uri
        containers = []
        for number, name in enumerate(["web", "web", "worker", "worker", "beat"]):
            containers.append(Container(folder / f"{name}{number}", services[name], addresses))
            running.callback(containers[-1].stop)
        for container in containers:
            eventually(container.is_healthy, f"{container.service['command']} to pass its health check")
        one, two, *workers, _ = containers
        one.write({"files/edges.csv": "source,target\na,b\nb,c\n"})
        one.apply(
            "teams: [{slug: shop}]\nconnections: [{slug: files, path: files, teams: [shop]}]\n"
            "graphs: [{slug: parts, team: shop, packs: [supply_chain, analytics]}]"
        )
        token = one.token("shop", "all", "--write", "--cypher")
        yield SimpleNamespace(one=one, two=two, workers=workers, all=containers, token=token, secrets=given)


def test_no_secret_has_a_default_and_only_the_web_server_is_published(compose_command, tmp_path):
    given = dict.fromkeys(REQUIRED, "secret")
    assert len(given) == 4
    for missing in REQUIRED:
        assert missing in configured(compose_command, tmp_path, {**given, missing: ""}).stderr
    services = json.loads(configured(compose_command, tmp_path, given).stdout)["services"]
    assert all("healthcheck" in service for service in services.values())
    assert {service["logging"]["driver"] for service in services.values()} == {"local"}
    published = [(name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", ())]
    assert published == [("web", "127.0.0.1")]


def test_a_file_uploaded_to_one_replica_is_synced_by_a_worker_and_read_on_the_other(stack):
    with httpx.Client(base_url=stack.one.url, follow_redirects=True, timeout=60) as browser:

        def post(address, fields, **more):
            fields = {**fields, "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
            return browser.post(address, data=fields, **more).raise_for_status()

        link = stack.two.run("user", "operator", "boss@example.com").stdout.strip()
        browser.get(link)
        post(link, {})
        file = {"upload-file": ("vendors.csv", "id,name\nS1,Acme\n")}
        draft = post("/teams/shop/graphs/parts/add-source/", {"way": "upload"}, files=file)
        # The rest of the wizard happens on the other replica.
        address = stack.two.url + draft.url.path
        chosen = post(address, Page(browser.get(address)).fields | {"extractor": "supply_chain.suppliers"})
        fields = Page(chosen).fields
        post(address, {**fields, "step": "save"}, headers={"X-Request-ID": "from-the-proxy"})

    def published():
        return [line for one in stack.workers for line in one.lines() if "Published revision 1" in line["message"]]

    (line,) = eventually(published, "a worker's run")
    queued, answered, *_ = [one for one in stack.two.lines() if one["request_id"] == "from-the-proxy"]
    assert (queued["run"], answered["status"]) == (line["run"], 302)
    stack.one.sync("parts")
    answer = stack.two.ask("shop", stack.token, "query_neo4j", query="MATCH (s:Supplier) RETURN s.name AS name")
    assert answer["items"] == [{"name": "Acme"}]


def test_a_graph_loaded_on_one_replica_is_there_on_the_other(stack):
    uri = stack.one.ask("shop", stack.token, "load_graph_from_file", path="files/edges.csv")["uri"]
    assert stack.two.ask("shop", stack.token, "shortest_path", source="a", target="c", graph_uri=uri)["path"] == [
        *"abc"
    ]


def test_a_revocation_holds_on_every_replica_at_once(stack):
    token = stack.one.token("shop", "revoked")
    assert (stack.one.post(token), stack.two.post(token)) == (200, 200)
    stack.workers[0].run("token", "revoke", "shop", "revoked")
    assert (stack.one.post(token), stack.two.post(token)) == (401, 401)


def test_an_allowance_spent_on_one_replica_is_spent_on_the_other(stack):
    token = stack.one.token("shop", "busy")
    assert any(stack.one.post(token) == 429 for _ in range(RATE * 5))
    assert any(stack.two.post(token) == 429 for _ in range(RATE // 3))


def test_both_replicas_give_the_metrics_of_the_whole_installation(stack):
    def scraped(replica):
        headers = {"Authorization": f"Bearer {stack.secrets['GRAPHDECK_METRICS_TOKEN']}"}
        families = text_string_to_metric_families(httpx.get(f"{replica.url}/metrics", headers=headers, timeout=60).text)
        samples = [sample for family in families for sample in family.samples]
        return [
            sum(one.value for one in samples if one.name == f"graphdeck_{name}") for name in ("calls_total", "workers")
        ]

    before, _ = scraped(stack.one)
    for replica in (stack.one, stack.two, stack.two):
        replica.ask("shop", stack.token, "list_graphs")
    assert scraped(stack.one) == scraped(stack.two) == [before + 3, 2]


def test_every_process_stops_cleanly_having_logged_only_json_and_no_secret(stack):
    assert stack.one.health()[0] == 200
    stack.one.run("doctor")
    for container in stack.all:
        container.stop()
        assert container.process.returncode == 0
        text = json.dumps(container.lines())
        assert not [secret for secret in [stack.token, *stack.secrets.values()] if secret in text]
        assert not re.search(r"/accounts/link/\w", text)
    assert stack.workers[0].run("doctor", "--alive", "worker", check=False).returncode == 1
