"""Generated edits to overlapping sources, checked against a model that knows nothing of the ledger."""

import random

import pytest

KEYS = [f"P{number}" for number in range(7)]


class World:
    """Sources of items (key to name and stock) and of BOM lines (pair to quantity), in order."""

    def __init__(self, deck, seed):
        self.deck, self.random = deck, random.Random(seed)
        self.sources = {"items-a": {}, "lines-a": {}, "items-b": {}, "lines-b": {}, "items-c": {}}
        for slug in self.sources:
            for _ in range(4):
                self.edit(slug)

    def edit(self, slug):
        rows, pick = self.sources[slug], self.random.choice
        if slug.startswith("items"):
            key, value = pick(KEYS), (pick(["Bolt", "Nut", ""]), pick([1.0, 2.0, ""]))
        else:
            key, value = (pick(KEYS), pick(KEYS)), (pick([2.0, 3.0, ""]),)
        action = pick(["put", "put", "delete", "rename"]) if rows else "put"
        if action == "put":
            rows[key] = value
        elif action == "rename":
            rows[key] = rows.pop(pick(list(rows)))
        else:
            del rows[pick(list(rows))]

    def step(self):
        slugs, roll = list(self.sources), self.random.random()
        if roll < 0.25:
            self.sources = {slug: self.sources[slug] for slug in self.random.sample(slugs, len(slugs))}
        elif roll < 0.35 and len(slugs) > 2:
            del self.sources[self.random.choice(slugs)]
        elif roll < 0.5:
            slugs = [self.random.choice(["items-a", "items-b", "lines-a", "lines-b"])]
            self.sources.setdefault(slugs[0], {})
        for _ in range(self.random.randrange(4)):
            self.edit(self.random.choice(list(self.sources)))

    def sync(self):
        listed = []
        for slug, rows in self.sources.items():
            items = slug.startswith("items")
            lines = [",".join(map(str, (key, *row) if items else (*key, *row))) for key, row in rows.items()]
            self.random.shuffle(lines)
            self.deck.write(
                {f"{slug}.csv": "\n".join(["id,name,stock" if items else "start,end,quantity", *lines, ""])}
            )
            kind = (
                {"extractor": "core.nodes", "type": "Item"} if items else {"extractor": "core.edges", "type": "USED_IN"}
            )
            listed.append({"slug": slug, "path": f"{slug}.csv", **kind})
        graph = {"slug": "test", "team": "test", "packs": ["supply_chain"], "sources": listed}
        self.deck.apply({"teams": [{"slug": "test"}], "graphs": [graph]}, prune=True)
        return self.deck.sync(allow_mass_delete=True)[-1]["revision"]

    def expected(self):
        nodes, edges = {}, {}
        for slug, rows in self.sources.items():
            for key, row in rows.items():
                if slug.startswith("items"):
                    known = nodes.get(key, (key, None))
                    nodes[key] = (row[0] or known[0], row[1] or known[1])
                else:
                    edges[key] = row[0] or edges.get(key, 1.0)
        return {key: (key, None) for pair in edges for key in pair} | nodes, edges


def opened(revision):
    from graphdeck_platform.graphs.call import Call
    from graphdeck_platform.graphs.opening import open_graph
    from graphdeck_platform.models import Graph

    return open_graph(Graph.objects.get(), Call("test"), revision)


def in_snapshot(revision):
    snapshot = opened(revision).snapshot("USED_IN")
    nodes, lines = [snapshot.node(at) for at in range(len(snapshot))], snapshot.edges("USED_IN")
    pairs = [(nodes[start].key, nodes[end].key) for start, end in zip(lines.start, lines.end, strict=True)]
    assert len(set(pairs)) == len(pairs)
    quantities = dict(zip(pairs, lines.columns("quantity")[0], strict=True))
    return {node.key: (node.name, node.properties.get("stock")) for node in nodes}, quantities


def in_ledger(revision):
    graph = opened(revision)
    nodes = list(graph.scan("Item"))
    edges = {(edge.start.key, edge.end.key): edge.properties["quantity"] for edge in graph.edges(nodes)}
    return {node.key: (node.name, node.properties.get("stock")) for node in nodes}, edges


def counted():
    from graphdeck_platform.ledger.counts import counts_of
    from graphdeck_platform.ledger.views import head_view
    from graphdeck_platform.models import Graph

    counts = counts_of(graph := Graph.objects.get(), head_view(graph))
    return [sum(counts[part].values()) for part in ("nodes", "edges", "placeholders")]


def in_store(deck):
    nodes = deck.call("query_neo4j", query="MATCH (n) RETURN n.id AS id, n.name AS name, n.stock AS stock", limit=999)
    edges = deck.call("query_neo4j", query="MATCH (a)-[r]->(b) RETURN a.id AS a, b.id AS b, r.quantity AS q", limit=999)
    found = (
        {row["id"]: (row["name"], row["stock"]) for row in nodes["items"]},
        {(row["a"], row["b"]): row["q"] for row in edges["items"]},
    )
    assert (len(found[0]), len(found[1])) == (len(nodes["items"]), len(edges["items"]))
    return found


def difference(before, after):
    found = set()
    for old, new in zip(before, after, strict=True):
        for key in old.keys() | new.keys():
            if old.get(key) != new.get(key):
                found.add((key, "added" if key not in old else "removed" if key not in new else "changed"))
    return found


def test_every_past_revision_reads_back_exactly(deck, monkeypatch):
    monkeypatch.setattr("graphdeck_platform.ledger.counts._LOOKUP_COST", 0)  # Each count starts from the last.
    world, past = World(deck, seed=1), {}
    for _ in range(8):
        world.step()
        past[world.sync()] = nodes, edges = world.expected()
        described = {key for slug, rows in world.sources.items() if slug.startswith("items") for key in rows}
        assert counted() == [len(nodes), len(edges), len(nodes) - len(described)]
    assert len(past) > 4
    for revision, expected in past.items():
        assert in_snapshot(revision) == in_ledger(revision) == expected


@pytest.mark.server
@pytest.mark.parametrize("seed", [2, 3, 4])
def test_the_store_equals_a_fresh_build_after_any_edits(deck, seed):
    from graphdeck_platform.ledger.projection import project
    from graphdeck_platform.models import Graph
    from graphdeck_platform.store import get_store

    world, past = World(deck, seed), {}
    for _ in range(25):
        world.step()
        past[world.sync()] = world.expected()
        if world.random.random() < 0.7:  # Otherwise the store takes several revisions at once.
            assert in_store(deck) == world.expected()
    assert in_store(deck) == world.expected()
    project(Graph.objects.get().pk, get_store(), rebuild=True)
    assert in_store(deck) == world.expected()
    for revision, expected in past.items():
        assert in_snapshot(revision) == in_ledger(revision) == expected

    first, last = min(past), max(past)
    items = deck.call("what_changed", since=first, limit=999)["items"]
    told = {(one["key"] if one["kind"] == "node" else (one["from"][5:], one["to"][5:]), one["change"]) for one in items}
    # Becoming, or ceasing to be, a placeholder is a change that the model does not follow.
    assert {one for one in told - difference(past[first], past[last]) if one[1] != "changed"} == set()
    assert difference(past[first], past[last]) <= told
