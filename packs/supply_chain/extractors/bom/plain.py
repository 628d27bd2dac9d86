"""An ERP's large BOM is nearly all rows that mean just what they say. These are read as columns, and never as lines."""

import re
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import partial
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
Numbers = NDArray[np.int64]


@dataclass
class Table:
    file_name: str
    columns: Columns
    batches: list[Rows[BomRow]]
    settled: bool = False
    """The columns are known to hold what their headers say."""


@dataclass
class Plain:
    """The rows that are each one edge, whatever the others say, and the items in them."""

    batches: deque[Rows[BomRow]] = field(default_factory=deque)
    keys: list[Any] = field(default_factory=list)
    roles: dict[str, list[Any]] = field(default_factory=dict)
    """By property, True for each of the keys that is a part, or an assembly, in these rows; or else None."""

    def facts(self) -> Iterator[Fact]:
        """This uses the rows up, so that a large BOM is not in memory both as rows and as facts."""
        names: dict[str, str] = {}
        while self.batches:
            rows = self.batches.popleft()
            items, named, starts = map(rows.column, ("item", "name", "valid_from"))
            if any(named):
                names.update(compress(zip(items, named, strict=True), named))
            yield UsedIn.many(
                rows,
                start=items,
                end=rows.column("parent"),
                quantity=[1.0 if quantity is None else tidy(quantity) for quantity in rows.column("quantity")],
                valid_from=starts,
                line=[start and str(start) for start in starts] if any(starts) else starts,
                **{name: rows.column(name) for name in ("unit", "valid_to", "alternate_group")},
            )
        for keys, *roles in zip(*map(batches, (self.keys, *self.roles.values())), strict=True):
            yield Item.mentions(keys, name=list(map(names.get, keys)), **dict(zip(self.roles, roles, strict=True)))
        yield from (Item.many(id=keys) for keys in batches(names))


def take_plain_rows(source: Source, tables: list[Table]) -> Plain:
    """Remove them from the tables."""
    every = [rows for table in tables for rows in table.batches]
    if not every or source.options.supplier_columns or not all(map(_is_only_structure, tables)):
        return Plain()
    numbers, parent, child = numbered(_column(every, "parent"), _column(every, "item"))
    if _marked(numbers, NOTHING, empty=True)[child].any():
        return Plain()  # That row's item is made from its name, and so might be any other row's.
    plain, taken = ~_needing_care(every, numbers, parent, child), Plain()
    parts = iter(np.split(plain, list(accumulate(map(len, every)))))
    for table in tables:
        left = []
        for rows, wanted in zip(table.batches, parts, strict=False):
            if wanted.all():
                taken.batches.append(rows)
            else:
                taken.batches.append(rows.select(wanted.tolist()))
                left.append(rows.select((~wanted).tolist()))
        table.batches, table.settled = left, True
    used, assembly = (np.bincount(ends[plain], minlength=len(numbers)) > 0 for ends in (child, parent))
    present = used | assembly
    taken.keys = list(compress(numbers, present.tolist()))
    for name, flags in (("used", used), ("assembly", assembly)):
        taken.roles[name] = [flag or None for flag in flags[present].tolist()]
    return taken


def _column(every: list[Rows[BomRow]], name: str) -> list[Any]:
    return list(chain.from_iterable(rows.column(name) for rows in every))


def _marked(keys: Collection[str | None], pattern: re.Pattern[str], *, empty: bool = False) -> Mask:
    return np.array([empty if key is None else bool(pattern.fullmatch(key)) for key in keys], dtype=bool)


def _is_only_structure(table: Table) -> bool:
    parents = chain.from_iterable(rows.column("parent") for rows in table.batches)
    return {"item", "parent"} <= table.columns.keys() <= STRUCTURE - {"level"} and names_assemblies(parents)


def _needing_care(every: list[Rows[BomRow]], keys: dict[str | None, int], parent: Numbers, child: Numbers) -> Mask:
    column = partial(_column, every)
    # An item that may be left out, or is named oddly, is read with care wherever it is a part or an assembly.
    odd = _marked(keys, SPELT_OUT)
    if any(names := column("name")):
        odd[child[_oddly_named(column("item"), names)]] = True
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
    return apart


def _oddly_named(items: list[str], names: list[str | None]) -> list[int]:
    """Give the rows whose name is no name, or not the one that their item had first."""
    false = {name for name in set(names) if name and (NOTHING.fullmatch(name) or SPELT_OUT.fullmatch(name))}
    first: dict[str, str] = {}
    pairs = enumerate(zip(items, names, strict=True))
    return [at for at, (item, name) in pairs if name and (name in false or first.setdefault(item, name) != name)]
