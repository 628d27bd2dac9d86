def test_flask_routes_take_their_blueprints_prefix(system):
    found = system({
        "Dockerfile": "FROM python",
        "app.py": """
            from flask import Flask
            from views.orders import bp as orders
            app = Flask(__name__)
            app.register_blueprint(orders, url_prefix="/v2/orders")
            @app.route("/health")
            def health(): ...
            # @app.route("/commented")
        """,
        "views/orders.py": """
            bp = Blueprint("orders", __name__, url_prefix="/ignored")
            @bp.route("/<int:order_id>", methods=["GET", "DELETE"])
            def order(order_id): ...
        """,
    })  # fmt: skip
    assert found.routes("repo") == {"GET /health", "GET /v2/orders/{order_id}", "DELETE /v2/orders/{order_id}"}
    assert found.edges("EXPOSES")["repo", "repo:GET /health"].evidence == "app.py:5"


def test_fastapi_prefixes_add_up(system):
    found = system({
        "shop/main.py": """
            from fastapi import FastAPI
            from .routers import items
            app = FastAPI()
            app.include_router(items.router, prefix="/api")
        """,
        "shop/routers/items.py": """
            router = APIRouter(prefix="/items")
            @router.get("/{item_id}")
            async def read(item_id: int): ...
            @router.post("")
            async def make(): ...
        """,
    })  # fmt: skip
    assert found.routes("repo") == {"GET /api/items/{item_id}", "POST /api/items"}


def test_django_patterns_follow_includes_and_take_methods_from_views(system):
    found = system({
        "site/settings.py": 'ROOT_URLCONF = "site.urls"',
        "site/urls.py": """
            urlpatterns = [path("admin/", admin.site.urls), path("shop/", include("shop.urls"))]
        """,
        "shop/urls.py": """
            from . import views
            router = DefaultRouter()
            router.register("tags", views.Tags)
            urlpatterns = [
                path("orders/<int:pk>/", views.Order.as_view()),
                re_path(r"^pay/(?P<code>[A-Z]+)/$", views.pay),
                path("about/", views.about),
                path("api/", include(router.urls)),
            ]
        """,
        "shop/views.py": """
            class Order(View):
                def get(self, request, pk): ...
                def put(self, request, pk): ...
            @require_POST
            def pay(request, code): ...
            def about(request): ...
        """,
    })  # fmt: skip
    assert {one for one in found.routes("repo") if "tags" not in one} == {
        "GET /shop/orders/{pk}/",
        "PUT /shop/orders/{pk}/",
        "POST /shop/pay/{code}/",
        "ANY /shop/about/",
    }
    assert "PATCH /shop/api/tags/{pk}/" in found.routes("repo")


def test_express_routers_are_mounted_and_a_client_is_no_router(system):
    found = system({
        "index.js": """
            const express = require('express');
            const users = require('./routes/users');
            const app = express();
            const quote = /['"(]/;
            app.use('/users', auth, users);
            app.get('port');
            app.get('/ping', (req, res) => res.send("it's up"));
            const api = axios.create({ baseURL: 'https://example.com' });
            api.post('/elsewhere', data);
        """,
        "routes/users.js": """
            const r = express.Router();
            r.route('/:id').get(show).delete(remove);
            r.post('/', make);
            module.exports = r;
        """,
    })  # fmt: skip
    assert found.routes("repo") == {"GET /ping", "GET /users/{id}", "DELETE /users/{id}", "POST /users"}


def test_spring_controllers_add_the_class_and_context_paths(system):
    found = system({
        "src/main/resources/application.properties": "spring.application.name=pets\nserver.servlet.context-path=/v1",
        "src/main/java/Pets.java": """
            import org.springframework.web.bind.annotation.*;
            @SpringBootApplication @RestController
            @RequestMapping("/pets")
            class Pets {
                @GetMapping
                List<Pet> all() { return null; }
                @RequestMapping(value = {"/{id:[0-9]+}", "/by/{id}"}, method = RequestMethod.PUT)
                public Pet put(@PathVariable("id") int id) throws Exception { return null; }
            }
        """,
    })  # fmt: skip
    assert found.routes("pets") == {"GET /v1/pets", "PUT /v1/pets/{id}", "PUT /v1/pets/by/{id}"}


def test_go_routers_give_methods_groups_and_subtrees(system):
    found = system({
        "main.go": """
            import ("net/http"; "github.com/gin-gonic/gin"; "github.com/go-chi/chi")
            func main() {
                mux.HandleFunc("GET /stock/{sku}", stock)
                http.HandleFunc("/files/", files)
                r := gin.Default()
                v1 := r.Group("/v1")
                v1.POST("/orders/:id", order)
                c.Route("/users", func(c chi.Router) { c.Get("/{id}", user) })
                http.ListenAndServe(":80", mux)
            }
        """,
    })  # fmt: skip
    assert found.routes("repo") == {"GET /stock/{sku}", "ANY /files/*", "POST /v1/orders/{id}", "GET /users/{id}"}


def test_an_openapi_file_belongs_to_the_server_and_not_to_a_client_that_copied_it(system):
    specification = """
        openapi: 3.0.0
        info: {title: Public}
        paths:
          /orders/{id}: {get: {}, delete: {}}
    """
    found = system({
        "compose.yaml": "services: {orders: {build: orders}, web: {build: web}, stock: {build: stock}}",
        "orders/app.py": 'app = Flask("a")\n@app.get("/orders/<number>")\ndef order(number): ...',
        "web/openapi.yaml": specification,
        "web/main.js": "start()",
        "stock/main.rs": "fn main() {}",
        "stock/openapi.json": '{"swagger": "2.0", "basePath": "/v1", "paths": {"/levels": {"get": {}}}}',
    })  # fmt: skip
    assert found.routes("orders") == {"GET /orders/{number}", "DELETE /orders/{id}"}
    assert found.routes("web") == set()
    assert found.routes("stock") == {"GET /v1/levels"}


def test_go_routes_are_found_through_a_function_that_registers_them(system):
    found = system({
        "Dockerfile": "FROM golang",
        "main.go": """
            import "net/http"
            func traced(pattern string, h http.HandlerFunc) { http.Handle(pattern, wrap(h)) }
            func main() { traced("/votes", list); traced("POST /vote", cast) }
        """,
    })  # fmt: skip
    assert found.routes("repo") == {"ANY /votes", "POST /vote"}
