import pytest


def edges_of_a_node(deck, slug):
    assert deck.call("get_node", graph=slug, node="Item:P5")["total"] == 2


def counts_of_many_nodes(deck, slug):
    from graphdeck_platform.ledger.rows import tallies
    from graphdeck_platform.ledger.views import head_view
    from graphdeck_platform.models import Graph

    pairs = [("Item:P5", ""), *((f"Item:Q{n}", "") for n in range(399))]
    assert list(tallies(head_view(Graph.objects.get(slug=slug)), pairs)) == [("Item", 1, 1)]


@pytest.mark.parametrize("look_up", [edges_of_a_node, counts_of_many_nodes])
def test_a_look_up_takes_no_more_steps_in_a_larger_graph(deck, look_up):
    from django.db import connection

    if connection.vendor != "sqlite":
        pytest.skip("it counts the steps of SQLite's virtual machine")

    def steps(slug, size):
        deck.write({"bom.csv": "parent,item\n" + "".join(f"P{n},P{n + 1}\n" for n in range(size))})
        deck.graph(["supply_chain"], {"path": "bom.csv", "extractor": "supply_chain.bom"}, slug=slug)
        counted = []
        connection.connection.set_progress_handler(lambda: counted.append(1), 10)
        try:
            look_up(deck, slug)
        finally:
            connection.connection.set_progress_handler(None, 0)
        return len(counted)

    assert steps("small", 10) * 2 > steps("large", 1000)
