def test_a_command_clears_deleted_graphs_only_while_workers_cannot(deck, monkeypatch):
    from graphdeck_platform.jobs import upkeep
    from graphdeck_platform.models import DeletedGraph
    from graphdeck_platform.operations.clearing import clear_in_turn

    calls = []

    def clear():
        calls.append("clear")
        if len(calls) == 1:
            upkeep.upkeep()

    monkeypatch.setattr(upkeep, "clear_deleted_graphs", clear)
    DeletedGraph.objects.create(graph_id=0, space="gone")
    clear_in_turn()
    assert calls == ["clear"]
