import pytest

from graphdeck import ToolError


def test_library_usage_is_filtered_by_range_and_crosses_repositories(deck):
    deck.write({
        "old/requirements.txt": "PyYAML==5.3",
        "old/Dockerfile": "FROM python",
        "old/main.py": "import yaml",
        "new/requirements.txt": "pyyaml==6.0",
        "kit/pyproject.toml": '[project]\nname = "kit"\ndependencies = ["pyyaml>=5"]',
        "app/requirements.txt": "kit==1.0",
    })  # fmt: skip
    slugs = ("old", "new", "kit", "app")
    deck.graph(["code"], *({"slug": slug, "path": slug, "extractor": "code.repository"} for slug in slugs))

    found = deck.call("find_library_usage", name="PyYAML", versions="<5.4")
    assert [(one["name"], one["version"], one["direct"], one["via"], one["certainty"]) for one in found["items"]] == [
        ("old", "5.3", True, [], "confirmed"),
        ("app", ">=5", False, ["kit"], "possible"),
        ("kit", ">=5", True, [], "possible"),
    ]
    assert (found["items"][0]["evidence"], found["items"][0]["services"]) == ("requirements.txt:1", ["old"])
    assert deck.call("find_library_usage", name="kit")["summary"]["published_by"] == ["kit"]
    with pytest.raises(ToolError, match="Write a range such as"):
        deck.call("find_library_usage", name="pyyaml", versions="before five")


def test_an_unknown_library_is_not_said_to_be_unused(deck):
    deck.write({"shop/requirements.txt": "flask"})
    deck.graph(["code"], {"slug": "shop", "path": "shop", "extractor": "code.repository"})
    with pytest.raises(ToolError, match="transitive ones only from lock files"):
        deck.call("find_library_usage", name="log4j-core")
