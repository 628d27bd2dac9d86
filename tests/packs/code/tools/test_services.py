import pytest

from graphdeck import ToolError

SHOP = {
    "shop/compose.yaml": """services:
  stock: {build: stock, environment: [DATABASE_URL=postgres://db/stock]}
  orders: {build: orders}
  web: {build: web}
  status: {build: status}
  reader: {build: reader}
  cron: {image: shop/cron, depends_on: [stock]}
  db: {image: postgres}
""",
    "shop/stock/app.py": '@app.post("/holds/<sku>")\ndef hold(sku): ...\n@app.get("/levels")\ndef levels(): ...',
    "shop/orders/app.py": '@app.post("/orders")\ndef make():\n    requests.post(f"http://stock/holds/{sku}")\n'
    '@app.get("/ping")\ndef ping(): ...',
    "shop/web/a.js": "axios.post('http://orders/orders')",
    "shop/status/a.js": "axios.get('http://orders/ping')",
    "shop/reader/a.js": "axios.get('http://stock/levels')",
}
SOURCE = {"slug": "shop", "path": "shop", "extractor": "code.repository"}


def _rows(answer, *keys):
    return [tuple(item[key] for key in ("name", *keys)) for item in answer["items"]]


def test_impact_lists_callers_with_certainty_and_risk_as_tests_arrive(deck):
    deck.write(SHOP)
    deck.graph(["code"], SOURCE)
    answer = deck.call("impact_of_changing_api", api_name="POST /holds/:id")
    assert _rows(answer, "depth", "certainty", "evidence", "risk") == [
        ("orders", 1, "confirmed", "orders/app.py:3", "high"),
        ("cron", 1, "possible", "compose.yaml:7", "low"),
        ("web", 2, "confirmed", "web/a.js:1", "medium"),
        ("status", 2, "possible", "status/a.js:1", "low"),
    ]
    assert "untested" in answer["items"][0]["risk_reasons"][1]
    with pytest.raises(ToolError, match="No API matches"):
        deck.call("impact_of_changing_api", api_name="DELETE /nothing")

    deck.write({"shop/orders/test_app.py": "import app"})
    deck.sync()
    assert deck.call("impact_of_changing_api", api_name="/holds/{sku}")["items"][0]["risk"] == "medium"

    deck.write({"shop/orders/coverage.xml": '<class filename="app.py"><line number="3" hits="0"/></class>'})
    deck.sync()
    first = deck.call("impact_of_changing_api", api_name="stock POST /holds/{sku}")["items"][0]
    assert (first["risk"], "orders/app.py:3 never ran" in first["risk_reasons"][1]) == ("high", True)


def test_a_trace_gives_services_and_datastores_now_and_as_they_were(deck):
    deck.write(SHOP)
    deck.graph(["code"], SOURCE)
    before = deck.call("trace_dependency", start_service="web")
    assert _rows(before, "depth", "type") == [
        ("orders", 1, "Microservice"),
        ("stock", 2, "Microservice"),
        ("db", 3, "Datastore"),
    ]
    upstream = deck.call("trace_dependency", start_service="stock", direction="upstream", depth=1)
    assert _rows(upstream, "certainty") == [("cron", "possible"), ("orders", "confirmed"), ("reader", "confirmed")]
    assert any("Cut off at depth 1" in warning for warning in upstream["meta"]["warnings"])

    deck.write({"shop/web/a.js": "axios.post('http://gone/orders')"})
    deck.sync()
    after = deck.call("trace_dependency", start_service="web")
    assert after["items"] == []
    assert any("1 unresolved call" in warning for warning in after["meta"]["warnings"])
    assert (
        deck.call("trace_dependency", start_service="web", as_of=before["meta"]["revision"])["items"] == before["items"]
    )


def test_edges_from_a_table_join_those_that_were_found(deck):
    deck.write(SHOP | {"calls.csv": "start,end\nstock,Web\nmainframe,API:GET /levels\n"})
    deck.graph(["code"], SOURCE, {"path": "calls.csv", "extractor": "core.edges", "type": "CALLS"})
    cycles = deck.call("find_circular_dependencies", level="service")["items"]
    assert [sorted(group["members"]) for group in cycles] == [["orders", "stock", "web"]]
    assert _rows(deck.call("trace_dependency", start_service="mainframe", depth=1)) == [("stock",)]
    assert ("mainframe", 1) in _rows(deck.call("impact_of_changing_api", api_name="GET /levels"), "depth")
    assert ("mainframe",) not in _rows(deck.call("impact_of_changing_api", api_name="POST /holds/{sku}"))


def test_the_system_option_keeps_services_of_one_name_apart(deck):
    deck.write(SHOP)
    deck.graph(["code"], SOURCE | {"system": "eu"}, SOURCE | {"slug": "other", "system": "us"})
    with pytest.raises(ToolError, match="Microservice:eu/web"):
        deck.call("trace_dependency", start_service="web")
    with pytest.raises(ToolError, match="API:us/stock:GET /levels"):
        deck.call("impact_of_changing_api", api_name="GET /levels")
    found = deck.call("trace_dependency", start_service="us/web")
    assert [item["key"] for item in found["items"]] == ["us/orders", "us/stock", "us/db"]


def test_a_gateways_caller_is_confirmed_only_for_the_api_behind_its_request(deck):
    gateway = {
        "shop/compose.edge.yaml": "services: {edge: {build: edge}, app: {build: app}}",
        "shop/edge/Dockerfile": "FROM nginx",
        "shop/edge/site.conf": "server { location /stock/ { proxy_pass http://stock/; } }",
        "shop/app/a.js": "axios.get('http://edge/stock/other')\naxios.get('http://edge/stock/levels')",
    }
    deck.write(SHOP | gateway)
    deck.graph(["code"], SOURCE)
    levels, holds = (deck.call("impact_of_changing_api", api_name=name) for name in ("/levels", "/holds/{sku}"))
    assert ("app", 2, "confirmed", "app/a.js:2") in _rows(levels, "depth", "certainty", "evidence")
    assert ("app", "possible") in _rows(holds, "certainty")


def test_a_trace_says_when_it_passes_a_service_whose_code_is_not_there(deck):
    deck.write(SHOP)
    deck.graph(["code"], SOURCE)
    cron, web = (deck.call("trace_dependency", start_service=name)["meta"].get("warnings") for name in ("cron", "web"))
    assert "No source holds the code of cron" in str(cron)
    assert "No source holds" not in str(web)
