"""An ERP's large BOM is nearly all rows that mean just what they say. These are read as columns, and never as lines."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, chain, compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphdeck import Fact, Rows, Source
from packs.supply_chain.extractors.batches import batches
from packs.supply_chain.extractors.bom.columns import BomRow, Columns
from packs.supply_chain.extractors.bom.facts import numbered, repeated_pairs
from packs.supply_chain.extractors.bom.fitting import SPELT_OUT
from packs.supply_chain.extractors.bom.guesses import is_price, names_assemblies
from packs.supply_chain.extractors.bom.lines import NOTHING, STRUCTURE
from packs.supply_chain.extractors.checks import LARGEST
from packs.supply_chain.loops import looping_lines
from packs.supply_chain.schema import Item, UsedIn
from packs.supply_chain.units import tidy

Mask = NDArray[np.bool_]


@dataclass
class Table:
    file_name: str
    columns: Columns
    batches: list[Rows[BomRow]]
    settled: bool = False
    """The columns are known to hold what their headers say."""


def take_plain_rows(source: Source, tables: list[Table]) -> deque[Rows[BomRow]]:
    """Remove the rows that are each one edge, whatever the others say."""
    if source.options.supplier_columns or not all(map(_is_only_structure, tables)):
        return deque()
    every = [rows for table in tables for rows in table.batches]
    if not every or (plain := _plain(every)) is None:
        return deque()
    taken: deque[Rows[BomRow]] = deque()
    parts = iter(np.split(plain, list(accumulate(map(len, every)))))
    for table in tables:
        left = []
        for rows, wanted in zip(table.batches, parts, strict=False):
            if wanted.all():
                taken.append(rows)
            else:
                taken.append(rows.select(wanted.tolist()))
                left.append(rows.select((~wanted).tolist()))
        table.batches, table.settled = left, True
    return taken


def plain_facts(taken: deque[Rows[BomRow]]) -> Iterator[Fact]:
    """This uses `taken` up, so that a large BOM is not in memory both as rows and as facts."""
    used: dict[str, None] = {}
    assemblies: dict[str, None] = {}
    names: dict[str, str] = {}
    while taken:
        rows = taken.popleft()
        items, parents, named, starts = map(rows.column, ("item", "parent", "name", "valid_from"))
        used.update(dict.fromkeys(items))
        assemblies.update(dict.fromkeys(parents))
        names.update(compress(zip(items, named, strict=True), named))
        yield UsedIn.many(
            rows,
            start=items,
            end=parents,
            quantity=[1.0 if quantity is None else tidy(quantity) for quantity in rows.column("quantity")],
            valid_from=starts,
            line=[start and str(start) for start in starts] if any(starts) else starts,
            **{field: rows.column(field) for field in ("unit", "valid_to", "alternate_group")},
        )
    for keys in batches(used | assemblies):
        yield Item.mentions(
            keys,
            used=[key in used or None for key in keys],
            assembly=[key in assemblies or None for key in keys],
            name=list(map(names.get, keys)),
        )
    yield from (Item.many(id=keys) for keys in batches(names))


def _is_only_structure(table: Table) -> bool:
    parents = chain.from_iterable(rows.column("parent") for rows in table.batches)
    return {"item", "parent"} <= table.columns.keys() <= STRUCTURE - {"level"} and names_assemblies(parents)


def _plain(every: list[Rows[BomRow]]) -> Mask | None:
    """Mark the plain rows. None if some row's item is not in its column, and so might be any other row's."""

    def column(field: str) -> list[Any]:
        return list(chain.from_iterable(rows.column(field) for rows in every))

    keys, parent, child = numbered(column("parent"), items := column("item"))
    odd = np.fromiter((key is None or bool(NOTHING.fullmatch(key)) for key in keys), bool, len(keys))
    if odd[child].any():
        return None
    # An item that is odd in one row is read with care in all of them, as a part and as an assembly.
    odd = np.fromiter((key is not None and bool(SPELT_OUT.fullmatch(key)) for key in keys), bool, len(keys))
    odd[child[_oddly_named(items, column("name"))]] = True
    apart = odd[parent] | odd[child] | repeated_pairs(len(keys), parent, child)
    apart[looping_lines(len(keys), parent, child)] = True
    if None in keys:
        apart |= parent == keys[None]
    quantities = np.array(column("quantity"), dtype=float)
    apart |= (quantities < 0) | (quantities > LARGEST)
    if any(ends := column("valid_to")):
        apart |= [bool(start and end and end < start) for start, end in zip(column("valid_from"), ends, strict=True)]
    if prices := set(filter(is_price, set(units := column("unit")))):
        apart |= [unit in prices for unit in units]
    if "0" in column("alternate_rank"):
        apart |= list(map(bool, column("alternate_group")))
    return ~apart


def _oddly_named(items: list[str], names: list[str | None]) -> list[int]:
    """Give the rows whose name is no name, or not the one that their item had first."""
    if not any(names):
        return []
    false = {name for name in set(names) if name and (NOTHING.fullmatch(name) or SPELT_OUT.fullmatch(name))}
    first: dict[str, str] = {}
    pairs = enumerate(zip(items, names, strict=True))
    return [at for at, (item, name) in pairs if name and (name in false or first.setdefault(item, name) != name)]
