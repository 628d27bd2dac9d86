"""Reading plain rows as columns must give just what reading every row as a line does."""

import random
from collections import Counter

import pytest

from graphdeck import SourceError
from packs.supply_chain.extractors import bom
from packs.supply_chain.extractors.bom.plain import Plain
from tests.extracting import extract

# Each column's usual cells, then its odd ones.
CELLS = {
    "quantity": (["1", "2", "0.1", ""], ["-1", "0", "1e16"]),
    "name": ([""], ["Nut", "Bolt", "DNP", "n/a"]),
    "unit": (["", "kg"], ["1.50", "g"]),
    "valid_from": (["", "2024-01-01"], ["2025-06-01"]),
    "valid_to": ([""], ["2023-01-01", "2024-12-31"]),
    "alternate_group": (["", "A"], ["B"]),
    "alternate_rank": ([""], ["0", "0", "1"]),
}


def table(chance):
    columns = chance.sample(list(CELLS), chance.randrange(len(CELLS) + 1))
    lines = [",".join(["parent", "item", *columns])]
    for _ in range(chance.randint(1, 14)):
        low, high = sorted(chance.sample(range(9), 2))
        parent, item = f"P{low}", f"P{high}"
        if chance.random() < 0.15:
            parent, item = chance.choice([("", item), (parent, "DNP"), ("DNP", item), ("SMT", item), ("TBD", item)])
        elif chance.random() < 0.03:
            parent, item = chance.choice([(item, parent), (parent, "TBD"), (parent, "")])
        lines.append(",".join([parent, item, *(chance.choice(CELLS[one][chance.random() < 0.2]) for one in columns)]))
    return "\n".join(lines) + "\n"


def outcome(folder):
    try:
        extraction, facts = extract("supply_chain.bom", folder, max_bad_rows=100)
    except SourceError as error:
        return str(error), error.problems
    return facts.claims, {kind: Counter(found.listed) for kind, found in extraction.warnings.items()}


@pytest.mark.parametrize("seed", range(3))
def test_plain_rows_give_what_lines_would(tmp_path, monkeypatch, seed):
    chance, take, taken = random.Random(seed), bom.take_plain_rows, []

    def counted(source, tables):
        plain = take(source, tables)
        taken.append((sum(map(len, plain.batches)), any(one.batches for one in tables)))
        return plain

    for number in range(25):
        (folder := tmp_path / str(number)).mkdir()
        for name in ["a.csv", "b.csv"][: chance.choice([1, 1, 2])]:
            (folder / name).write_text(table(chance))
        monkeypatch.setattr(bom, "take_plain_rows", counted)
        as_columns = outcome(folder)
        monkeypatch.setattr(bom, "take_plain_rows", lambda *_: Plain())
        assert as_columns == outcome(folder)
    assert sum(bool(plain and others) for plain, others in taken) >= 10
