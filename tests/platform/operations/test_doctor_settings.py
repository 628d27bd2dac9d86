def test_a_models_folder_that_holds_no_model_is_a_problem(graphdeck_home, tmp_path, monkeypatch):
    from graphdeck_platform.operations import doctor

    monkeypatch.setenv("GRAPHDECK_EMBEDDING_MODEL", str(tmp_path))
    assert [one.status for one in doctor._tried("embeddings", doctor._embeddings)] == ["problem"]
    (tmp_path / "config.json").write_text("{}")
    assert [one.status for one in doctor._tried("embeddings", doctor._embeddings)] == ["ok"]
