import pytest

ORDERS = {
    "orders/app.py": """
        app = Flask(__name__)
        @app.get("/orders/<id>")
        def show(id): ...
        @app.get("/orders/latest")
        def latest(): ...
        @app.post("/orders")
        def make(): ...
    """,
    "compose.yaml": """
        services:
          orders: {build: orders}
          web:
            build: web
            environment:
              ORDERS_URL: http://orders:8000
    """,
}
SHOW, MAKE = "orders:GET /orders/{id}", "orders:POST /orders"


@pytest.mark.parametrize(
    ("files", "api"),
    [
        ({"a.py": 'URL = os.environ["ORDERS_URL"]\ndef f(n):\n    requests.get(f"{URL}/orders/{n}")'}, SHOW),
        ({"a.py": 'requests.get("%s/orders/latest?x=%d" % (os.getenv("ORDERS_URL"), 1))'}, "orders:GET /orders/latest"),
        ({"a.py": 'from conf import BASE\nhttpx.post(BASE + "/orders")', "conf.py": 'BASE = "http://orders"'}, MAKE),
        ({"a.py": 'with httpx.Client(base_url=settings.orders_url) as c:\n    c.post("/orders")'}, MAKE),
        ({"a.py": 'def ask(path):\n    return requests.post("http://orders" + path)\nask("/orders")'}, MAKE),
        (
            {
                "a.py": "class Api:\n    def __init__(self, base):\n        self.base = base\n"
                '    def make(self):\n        self.session.post(f"{self.base}/orders")',
                "b.py": 'api = Api(os.environ.get("ORDERS_URL"))',
            },
            MAKE,
        ),
        ({"a.js": "fetch(`${process.env.ORDERS_URL}/orders`, { method: 'POST', body })"}, MAKE),
        (
            {"a.ts": "const api = axios.create({baseURL: process.env.ORDERS_URL});\napi.get<Order>(`/orders/${n}`)"},
            SHOW,
        ),
        (
            {
                "a.js": "const config = require('./config');\naxios.post(`${config.orders.url}/orders`)",
                "config.js": "module.exports = {orders: {url: 'http://orders'}, mail: {url: 'http://mail.example.com'}}",
            },
            MAKE,
        ),
        ({"a.go": 'func f() {\n u := fmt.Sprintf("%s/orders/%d", os.Getenv("ORDERS_URL"), n)\n http.Get(u)\n}'}, SHOW),
        ({"a.go": 'func f() { http.NewRequestWithContext(ctx, http.MethodPost, "http://orders/orders", nil) }'}, MAKE),
        (
            {
                "A.java": 'class A { @Value("${orders.url}") private String base;\n'
                'void f() { rest.exchange(base + "/orders/{id}", HttpMethod.GET, null, O.class, 1); } }'
            },
            SHOW,
        ),
        ({"A.java": 'class A { void f() { web.post().uri("lb://orders/orders").retrieve(); } }'}, MAKE),
        (
            {
                "A.java": '@FeignClient(name = "orders", path = "/orders")\n'
                'interface A { @GetMapping("/{id}") Order get(@PathVariable long id); }'
            },
            SHOW,
        ),
        ({"A.cs": 'class A { void F() { _httpClient.GetFromJsonAsync<Order>($"http://orders/orders/{id}"); } }'}, SHOW),
    ],
)
def test_a_call_site_confirms_the_one_route_that_it_reaches(system, files, api):
    found = system(ORDERS | {f"web/{path}": text for path, text in files.items()})
    assert found.calls == {("web", "orders"): "confirmed"}
    assert found.api_calls == {("web", api)}
    assert found.routes("web") == set()
    assert found.unresolved("web") == []


def test_comments_tests_and_other_peoples_hosts_are_no_calls(system):
    found = system(ORDERS | {
        "mail/Dockerfile": "FROM python",
        "mail/a.py": '''
            """Like requests.get("http://orders/orders/1")."""
            # requests.get("http://orders/orders/1")
            requests.get("https://api.example.com/orders/1")
            cache.get("/orders/1")
            print("Could not reach http://orders/orders")
            CORS(app, origins=["http://web:3000"])
        ''',
        "mail/tests/helper.py": 'requests.get("http://orders/orders/1")',
        "web/a.js": "start()",
    })  # fmt: skip
    assert found.calls == {("web", "orders"): "possible"}


def test_a_call_to_an_unknown_host_is_unresolved_although_a_route_fits(system):
    found = system(ORDERS | {
        "mail/Dockerfile": "FROM python",
        "mail/a.py": 'def f(base):\n    requests.get(base + "/orders/1")\n    requests.post("http://legacy/orders")',
    })  # fmt: skip
    assert not [pair for pair in found.calls if pair[0] == "mail"]
    assert found.unresolved("mail") == ["mail/a.py:2 GET {}/orders/1", "mail/a.py:3 POST legacy/orders"]


def test_the_deployments_address_beats_the_codes_default(system):
    found = system(ORDERS | {
        "legacy/Dockerfile": "FROM python",
        "legacy/a.py": "run()",
        "web/a.py": 'requests.post(os.getenv("ORDERS_URL", "http://legacy") + "/orders")',
    })  # fmt: skip
    assert found.calls == {("web", "orders"): "confirmed"}


def test_a_host_leads_to_an_undeployed_repository_of_a_like_name_if_the_route_bears_it_out(system):
    code = {"a.py": 'import requests\nrequests.post("http://orders/orders")'}
    other = {"a.py": 'import requests\nrequests.post("http://orders/other")'}
    found = system(orders_service={"app.py": ORDERS["orders/app.py"]}, web=code, mail=other)
    assert found.calls == {("web", "orders_service"): "confirmed", ("mail", "orders_service"): "possible"}


def test_a_variable_that_nothing_sets_makes_a_call_only_possible(system):
    found = system(
        orders={"app.py": ORDERS["orders/app.py"]},
        web={"a.py": 'import requests\nrequests.post(os.environ["ORDERS_SERVICE_URL"] + "/orders")'},
    )
    assert found.calls == {("web", "orders"): "possible"}


@pytest.mark.parametrize(
    "files",
    [
        {
            "gate/Dockerfile": "FROM nginx",
            "gate/nginx.conf": "upstream o { server orders:80; }\n"
            "server { location /api/ { proxy_pass http://o/orders/; } }",
        },
        {
            "compose.gate.yaml": "services: {gate: {image: nginx, volumes: ['./conf:/etc/nginx/conf.d']}}",
            "conf/site.conf": "location /api/ {\n rewrite ^/api/(.*) /orders/$1 break;\n proxy_pass http://orders;\n}",
        },
        {
            "gate/pom.xml": "<project><artifactId>gate</artifactId></project>",
            "gate/src/main/resources/application.yml": """
                spring.application.name: gate
                spring.cloud.gateway.routes:
                  - uri: lb://orders
                    predicates: [Path=/api/**]
                    filters: ["RewritePath=/api/(?<rest>.*), /orders/$\\\\{rest}"]
            """,
        },
        {
            "gate/Dockerfile": "FROM envoyproxy/envoy",
            "gate/envoy.yaml": """
                static_resources:
                  listeners: [{routes: [{match: {prefix: /api/}, route: {cluster: c, prefix_rewrite: /orders/}}]}]
                  clusters: [{name: c, hosts: [{socket_address: {address: orders}}]}]
            """,
        },
    ],
)
def test_a_gateway_calls_the_routes_under_its_prefix(system, files):
    orders = ORDERS["orders/app.py"] + '\n        @app.get("/private")\n        def private(): ...'
    found = system(ORDERS | {"orders/app.py": orders} | files)
    assert found.calls["gate", "orders"] == "confirmed"
    assert found.routes("gate") == {"ANY /api/*"}
    assert {api for _, api in found.api_calls} == {SHOW, MAKE, "orders:GET /orders/latest"}


def test_an_ingress_leads_a_public_url_to_its_service_and_is_no_service_itself(system):
    found = system(ORDERS | {
        "ingress.yaml": """
            apiVersion: networking.k8s.io/v1
            kind: Ingress
            metadata: {name: shop}
            spec:
              rules:
                - host: shop.example.com
                  http: {paths: [{path: /orders, backend: {service: {name: orders}}}]}
        """,
        "web/a.js": "axios.get('https://shop.example.com/orders/7')",
    })  # fmt: skip
    assert found.api_calls == {("web", SHOW)}
    assert found.keys("Microservice") == {"orders", "web"}


@pytest.mark.parametrize(
    "files",
    [
        {
            "A.java": 'class A { RestTemplate rest; void f() { String to = "";\n'
            'if (known) { to = "http://orders/orders/" + id; } else { to = "http://orders/orders/latest"; }\n'
            "rest.getForObject(to, Order.class); } }"
        },
        {
            "a.py": 'def f():\n    if n:\n        to = f"http://orders/orders/{n}"\n'
            '    else:\n        to = "http://orders/orders/latest"\n    requests.get(to)'
        },
        {"a.js": "axios.get(n ? `http://orders/orders/${n}` : 'http://orders/orders/latest')"},
        {
            "a.rs": 'async fn ask(base: &str, path: &str) { let to = format!("{base}{path}"); client.get(&to); }\n'
            'fn main() { ask("http://orders", "/orders/7"); ask("http://orders", "/orders/latest"); }'
        },
    ],
)
def test_a_call_reaches_every_route_that_its_url_may_name(system, files):
    found = system(ORDERS | {f"web/{path}": text for path, text in files.items()})
    assert found.api_calls == {("web", SHOW), ("web", "orders:GET /orders/latest")}


def test_a_url_that_is_overwritten_is_not_called(system):
    code = 'def f():\n    to = "http://orders/orders/7"\n    to = "http://orders/orders/latest"\n    requests.get(to)'
    assert system(ORDERS | {"web/a.py": code}).api_calls == {("web", "orders:GET /orders/latest")}


def test_each_typed_client_of_dotnet_has_its_own_address_and_paths_have_no_case(system):
    found = system({
        "compose.yaml": "services: {web: {build: web}, stock: {build: stock}, mail: {image: a/mail}}",
        "stock/Program.cs": 'var api = app.MapGroup("levels");\napi.MapGet("{sku:int}", Show);',
        "web/Program.cs": """
            services.AddHttpClient<IStock, Stock>(c => c.BaseAddress = new Uri("http://stock"));
            services.AddHttpClient<Mail>(c => c.BaseAddress = new("http://mail"));
        """,
        "web/Stock.cs": 'class Stock(HttpClient http) { Task Ask(int n) { return http.GetAsync($"/Levels/{n}"); } }',
    })  # fmt: skip
    assert found.api_calls == {("web", "stock:GET /levels/{sku}")}
    assert found.calls == {("web", "stock"): "confirmed", ("web", "mail"): "possible"}


def test_a_url_that_is_handed_to_a_wrapper_may_call_its_route(system):
    code = 'requests.post("http://orders/orders")\nqueue.put(Job(url=f"http://orders/orders/{n}"))'
    edges = system(ORDERS | {"web/a.py": code}).edges("CALLS", end="API")
    assert {api: edge.certainty for (_, api), edge in edges.items()} == {MAKE: "confirmed", SHOW: "possible"}


def test_a_class_of_spring_properties_takes_its_fields_from_the_settings(system):
    found = system(ORDERS | {
        "web/src/main/resources/application.properties": "peers.sales-url=http://orders:8000",
        "web/Peers.java": '@ConfigurationProperties(prefix = "peers") class Peers { private String salesUrl;\n'
        "String getSalesUrl() { return salesUrl; } }",
        "web/Buy.java": 'class Buy { void f() { restTemplate.postForObject(peers.getSalesUrl() + "/orders", a); } }',
    })  # fmt: skip
    assert found.edges("CALLS", end="API")["web", MAKE].certainty == "confirmed"


def test_a_request_object_of_urllib_is_one_call_with_the_method_of_its_data(system):
    code = 'import urllib\ndef f():\n    made = urllib.request.Request("http://orders/orders", body)\n    urlopen(made)'
    found = system(ORDERS | {"web/a.py": code})
    assert (found.api_calls, found.unresolved("web")) == ({("web", MAKE)}, [])


def test_a_gateways_route_in_java_may_reach_any_api_of_its_service(system):
    found = system(ORDERS | {
        "orders/home.py": '@app.get("/")\ndef home(): ...',
        "web/Routes.java": 'class Routes { RouteLocator all() { b.route(r -> r.path("/a/**").uri("lb://orders")); } }',
    })  # fmt: skip
    assert (found.api_calls, found.edges("CALLS")["web", "orders"].itemised) == (set(), False)
