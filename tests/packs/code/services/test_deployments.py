def deployment(name, image, container=""):
    return f"""
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {name}
spec:
  template:
    metadata:
      labels:
        app: {name}
    spec:
      containers:
        - name: main
          image: {image}
          {container}
---
"""


def test_depends_on_alone_is_only_possible(system):
    found = system({
        "docker-compose.yml": """
            services:
              web:
                image: shop/web
                depends_on: [api, cache, tracing]
              api: {image: shop/api}
              cache: {image: "bitnami/redis:7"}
              tracing: {image: jaegertracing/all-in-one}
        """,
    })  # fmt: skip
    assert found.calls == {("web", "api"): "possible"}
    assert found.edges("CALLS")["web", "api"].evidence == "docker-compose.yml:4"
    assert set(found.edges("CONNECTS_TO")) == {("web", "cache")}
    assert found.keys("Microservice") == {"web", "api"}


def test_a_shared_env_file_counts_only_for_the_code_that_reads_it(system):
    found = system({
        "compose.yaml": "services:\n" + "".join(f"  {n}: {{build: {n}, env_file: .env}}\n" for n in ("a", "b", "c")),
        ".env": "C_URL=http://c:80\nB_URL=http://b:80",
        "a/main.py": 'url = os.environ["C_URL"]',
        "b/main.py": "run()",
        "c/main.py": "run()",
    })  # fmt: skip
    assert found.calls == {("a", "c"): "possible"}


def test_a_kubernetes_service_and_configmap_lead_to_the_workload(system):
    found = system(
        deploy={
            "all.yaml": deployment("web", "r.example.com/web:1", "envFrom: [{configMapRef: {name: web}}]")
            + deployment("orders", "r.example.com/orders:1")
            + "apiVersion: v1\nkind: Service\nmetadata: {name: front-door}\nspec: {selector: {app: orders}}\n---\n"
            + "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\n"
            + "data: {UP_URL: 'http://front-door.shop.svc.cluster.local', CORS_ORIGIN: 'http://admin'}\n---\n"
            + deployment("admin", "r.example.com/admin:1")
        },
        web={"a.py": 'import requests\nrequests.get(os.environ["UP_URL"] + "/x")'},
    )
    assert found.calls == {("web", "orders"): "confirmed"}
    assert found.edges("CALLS")["web", "orders"].repository == "web"


def test_copies_patches_and_disabled_templates_add_no_service(system):
    found = system({
        "compose.yaml": "services: {cart: {build: cart}}",
        "cart/main.py": "run()",
        "k8s/base/cart.yaml": deployment("cart-deployment", "shop/cart"),
        "k8s/prod/patch.yaml": deployment("gone", ""),
        "chart/Chart.yaml": "name: shop",
        "chart/values.yaml": "image: shop/cart\nextra: {enabled: false}",
        "chart/templates/cart.yaml": deployment('{{ include "shop.fullname" . }}-cart', "{{ .Values.image }}"),
        "chart/templates/extra.yaml": "{{- if .Values.extra.enabled }}" + deployment("extra", "x") + "{{- end }}",
    })  # fmt: skip
    assert found.keys("Microservice") == {"cart"}


def test_a_chart_alone_gives_services_with_evidence_in_its_template(system):
    address = 'env: [{name: API_URL, value: {{ .Values.api | default "x" | quote }}}]'
    found = system({
        "Chart.yaml": "name: shop",
        "values.yaml": "api: http://api:80",
        "templates/all.yaml": deployment("{{ .Release.Name }}-web", "w", address) + deployment("api", "a"),
    })  # fmt: skip
    assert found.edges("CALLS")["web", "api"].evidence == "templates/all.yaml:14"


def test_repositories_that_each_call_their_service_app_stay_apart(system):
    files = {"compose.yaml": "services: {app: {build: .}}", "main.py": "run()"}
    assert system(billing=files, mail=files).keys("Microservice") == {"billing", "mail"}


def test_a_worker_that_shares_the_servers_code_exposes_nothing(system):
    found = system({
        "compose.yaml": "services: {jobs: {build: ., command: celery}, site: {build: ., ports: ['80:80']}}",
        "app.py": 'app = Flask("a")\n@app.get("/a")\ndef a(): ...',
    })  # fmt: skip
    assert (found.routes("site"), found.routes("jobs")) == ({"GET /a"}, set())


def test_a_library_is_no_service(system):
    found = system({"pyproject.toml": '[project]\nname = "kit"', "kit/net.py": "import requests\nrequests.get(url)"})
    assert found.facts == []


def test_a_backstage_catalogue_adds_owners_and_dependencies(system):
    entity = "apiVersion: backstage.io/v1alpha1\nkind: {}\nmetadata: {{name: {}}}\nspec: {}\n---\n"
    found = system({
        "catalog-info.yaml": entity.format("Component", "web", "{type: website, owner: a, consumesApis: [bills]}")
        + entity.format("Component", "billing", "{type: service, providesApis: [bills], dependsOn: ['resource:db']}")
        + entity.format("Component", "kit", "{type: library}")
        + entity.format("Resource", "db", "{type: database}"),
    })  # fmt: skip
    assert found.calls == {("web", "billing"): "possible"}
    assert set(found.edges("CONNECTS_TO")) == {("billing", "db")}
    assert {fact.key: fact.owners for fact in found.facts if fact.type_name == "Microservice"} == {
        "web": ["a"],
        "billing": None,
    }


def test_no_secret_is_kept(system):
    found = system({
        "compose.yaml": """
            services:
              api:
                build: .
                command: run --password hunter1 --db postgres://u:hunter2@db/x
                environment:
                  DB_PASSWORD: hunter3
                  DATABASE_URL: postgres://user:hun/ter4@x@db:5432/shop?password=hunter5
                  CONNECTION_STRING: Server=db;User=sa;Password=hunter6
                  MYSQL_DSN: root:hunter7@tcp(db:3306)/shop
                  SENTRY_DSN: https://hunter8@sentry.example.com/1
              db: {image: postgres}
        """,
        ".env": "API_KEY=hunter9\nCACHE_URL=redis://:hunter10@cache",
        "a.py": 'TOKEN = "hunter11"\nURL = os.getenv("X_URL", "amqp://u:hunter12@mq/")\n'
        'requests.get("http://ghost/a?key=hunter13")',
    })  # fmt: skip
    assert ("api", "db") in found.edges("CONNECTS_TO")
    assert "ter4" not in str(found.claims)
    assert "hunter" not in str(found.claims)


def test_a_broken_file_is_reported_with_its_line_and_the_rest_is_read(system):
    found = system({"compose.yaml": "services:\n  a: [\n  b: }", "k8s.yaml": deployment("web", "w")})
    assert found.keys("Microservice") == {"web"}
    assert "its YAML is wrong at line 3" in str(found.extractions[0].warnings)


def test_endless_yaml_is_read_in_bounded_time(system):
    laughs = "spring:\n  a0: &a0 [x, x]\n" + "".join(f"  a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    found = system({"application.yml": laughs, "deep.yaml": "services: " + "[" * 100_000})
    assert "not readable YAML" in str(found.extractions[0].warnings)


def test_a_build_that_names_a_tracer_is_still_a_service(system):
    found = system({
        "compose.yaml": "services: {mail: {build: mail, image: a/mail}, logs: {image: a/mirror_kibana}}",
        "compose.traced.yaml": "services: {mail: {image: a/mail-jaeger}, sms: {image: a/sms-with-zipkin}}",
        "mail/run.py": "import requests",
    })  # fmt: skip
    assert found.keys("Microservice") == {"mail", "sms"}


def test_an_image_with_a_version_or_a_mirrors_prefix_is_still_a_datastore(system):
    found = system({"compose.yaml": "services: {one: {image: a/tuned-mysql8}, two: {image: a/hub_library_redis}}"})
    assert found.keys("Datastore") == {"one", "two"}


def test_a_workload_that_is_named_like_its_repository_gets_the_code_of_its_image(system):
    shop = {
        "Dockerfile": "FROM alpine",
        "compose.yaml": "services: {shop: {image: a/till}}",
        "till/requirements.txt": "flask",
        "till/app.py": 'app = Flask(__name__)\n@app.get("/total")\ndef total(): ...',
    }
    assert system(shop=shop).routes("shop") == {"GET /total"}


def test_gradles_further_source_sets_of_tests_call_nothing(system):
    call = 'class Steps { HttpClient c; void go() { restTemplate.getForObject("http://stock/a", A.class); } }'
    found = system({
        "compose.yaml": "services: {web: {build: web}, stock: {image: a/stock}}",
        "web/src/main/java/App.java": "@SpringBootApplication class App {}",
        "web/src/component-test/java/Steps.java": call,
        "web/src/integrationTest/java/Steps.java": call,
    })  # fmt: skip
    assert found.calls == {}


def test_a_go_package_belongs_to_the_one_command_that_imports_it(system):
    def package(imports="", body=""):
        return f'package p\nimport (\n\t"net/http"\n\t{imports}\n)\nfunc F() {{ {body} }}'

    found = system({
        "go.mod": "module example.com/shop",
        "compose.yaml": """
            services:
              products: {build: {context: ., dockerfile: docker/Dockerfile-products}}
              till: {build: {context: ., dockerfile: docker/Dockerfile-till}}
        """,
        "docker/Dockerfile-products": "FROM golang",
        "docker/Dockerfile-till": "FROM golang",
        "cmd/products/main.go": package('"example.com/shop/internal/listing"\n"example.com/shop/internal/both"'),
        "cmd/till/main.go": package('app "example.com/shop/internal/selling"\n"example.com/shop/internal/both"'),
        "internal/listing/a.go": package(body='http.HandleFunc("GET /prices", show)'),
        "internal/selling/a.go": package('"example.com/shop/internal/prices"'),
        "internal/prices/a.go": package(body='http.Get("http://products/prices")'),
        "internal/both/a.go": package(body='http.Get("http://till/open")'),
    })  # fmt: skip
    assert found.api_calls == {("till", "products:GET /prices")}
    assert ("products", "till") not in found.calls


def test_a_config_servers_common_file_reaches_its_clients_only(system):
    client = "spring.application.name={}\nspring.cloud.config.uri=http://config:8888"
    found = system({
        "compose.yaml": "services: {config: {build: config}, a: {build: a}, b: {build: b}, c: {build: c},"
        " registry: {image: x/registry}, bus: {image: rabbitmq}}",
        "config/src/main/resources/shared/application.properties": "spring.rabbitmq.host=bus\n"
        "eureka.client.serviceUrl.defaultZone=http://registry:8761/eureka",
        "a/src/main/resources/bootstrap.properties": client.format("a"),
        "b/src/main/resources/bootstrap.properties": client.format("b"),
        "c/src/main/resources/bootstrap.properties": "spring.application.name=c",
        **{f"{name}/src/main/java/App.java": "@SpringBootApplication class App {}" for name in ("config", *"abc")},
    })  # fmt: skip
    assert {caller for caller, callee in found.calls if callee == "registry"} == {"a", "b"}
    stores = {pair: edge.certainty for pair, edge in found.edges("CONNECTS_TO").items()}
    assert stores == {("a", "bus"): "possible", ("b", "bus"): "possible"}


def test_a_charts_loops_give_services_and_their_variables(system):
    found = system({
        "chart/Chart.yaml": "name: shop",
        "chart/values.yaml": """
            apps:
              web: {image: a/web, env: {STOCK_URL: "http://stock"}}
              stock: {image: a/stock, extra: [{name: MAIL_HOST, value: mail}]}
              mail: {image: a/mail}
              old: {image: a/old, off: true}
        """,
        "chart/templates/apps.yaml": """
            {{- range $name, $app := .Values.apps }}
            {{- if not $app.off }}
            {{- $full := $name }}
            ---
            apiVersion: apps/v1
            kind: Deployment
            metadata:
              name: {{ $full }}
            spec:
              template:
                spec:
                  containers:
                    - image: {{ .image }}
                      env:
                        {{- range $key, $value := .env }}
                        - name: {{ $key }}
                          value: {{ $value | quote }}
                        {{- end }}
                        {{- with $app.extra }}
                        {{- toYaml . | nindent 12 }}
                        {{- end }}
            {{- end }}
            {{- end }}
        """,
    })  # fmt: skip
    assert found.keys("Microservice") == {"web", "stock", "mail"}
    assert {pair: edge.evidence for pair, edge in found.edges("CALLS").items()} == {
        ("web", "stock"): "chart/templates/apps.yaml:17",
        ("stock", "mail"): "chart/templates/apps.yaml:20",
    }


def test_loops_without_end_in_a_chart_are_reported(system):
    found = system({
        "Chart.yaml": "name: shop",
        "values.yaml": "all: [1, 2, 3, 4, 5, 6, 7, 8, 9]",
        "templates/a.yaml": "kind: Service\n" + "{{ range $.Values.all }}" * 12 + "{{ end }}" * 12,
    })  # fmt: skip
    assert found.extractions[0].warnings["unreadable configurations"].count == 1


def test_a_chart_quotes_its_values_and_takes_no_separator_for_one(system):
    found = system({
        "Chart.yaml": "name: shop",
        "values.yaml": 'hosts: "*"\ntags: [a, b]',
        "templates/a.yaml": """
            apiVersion: apps/v1
            kind: Deployment
            metadata:
              name: web
              annotations:
                hosts: {{ .Values.hosts | quote }}
                tags: {{ .Values.tags | join "," }}
            spec: {template: {spec: {containers: [{image: a/web}]}}}
        """,
    })  # fmt: skip
    assert found.keys("Microservice") == {"web"}
