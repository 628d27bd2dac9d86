"""Telling from its values what a column holds, where tools use one header for different things."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from graphdeck import Source
from packs.supply_chain.extractors.bom.columns import DISTRIBUTORS, BomRow, Columns
from packs.supply_chain.extractors.bom.designators import look_like_designators, split_designators
from packs.supply_chain.extractors.bom.unread import find_designators
from packs.supply_chain.names import words

OUTLINE = re.compile(r"\d{1,4}(\.\d{1,4})*\.?")
_COUNTERS = {"item", "itemno", "itemnum", "itemnumber", "line", "lineno", "findno", "pos", "position", "no"}
_OTHER_NUMBERS = {"mpn", "supplier_part", *DISTRIBUTORS}
_PROCESS = re.compile(r"|smt|smd|tht?|pth|top|bottom|manual|hand|yes|no|dn[pif]", re.I)
_FEWEST_COUNTED = 5


def is_price(unit: str | None) -> bool:
    """A column headed "Unit" may hold unit prices."""
    return bool(unit) and not any(map(str.isalpha, unit or ""))


def drop_prices(rows: Sequence[BomRow]) -> None:
    for row in rows:
        if row.unit and is_price(row.unit):
            row.unit = None


def names_assemblies(parents: Iterable[str | None]) -> bool:
    """False if the column is empty, or is an "Assembly" that says how each part is mounted."""
    return not all(_PROCESS.fullmatch(parent or "") for parent in parents)


def settle(source: Source, rows: Sequence[BomRow], columns: Columns) -> Columns:
    """Correct the rows of one table whose columns were recognised by their headers, and give what they now hold."""
    if "parent" in columns and not names_assemblies(row.parent for row in rows):
        columns = _move(rows, columns, "parent", "fitted")
    if "parent" in columns:
        if _key(*columns["parent"]).startswith("product") and not columns.keys() & {"item", *_OTHER_NUMBERS}:
            return _move(rows, columns, "parent", "item")
        return columns
    if "level" not in columns and not _levels_from_outline(rows):
        _levels_from_indentation(source, rows)
    header = _key(*columns.get("item", ()))
    if header in _COUNTERS and _numbers_lines(rows, columns):
        for row in rows:
            row.item = None
    elif header == "part" and "value" in columns and "designators" not in columns:
        if _places_parts([row.item for row in rows if row.item], columns):
            return _move(rows, columns, "item", "designators")
    elif header in ("part", "component") and "name" not in columns and _names_kinds(rows):
        columns = _move(rows, columns, "item", "name")
    return columns if "designators" in columns else find_designators(source, rows, columns)


def _key(*headers: str) -> str:
    return "".join(words("".join(headers)))


def _move(rows: Sequence[BomRow], columns: Columns, field: str, to: str) -> Columns:
    for row in rows:
        setattr(row, to, getattr(row, field) or getattr(row, to))
        setattr(row, field, None)
    return {to if name == field else name: found for name, found in columns.items()}


def _levels_from_outline(rows: Sequence[BomRow]) -> bool:
    """CAD tools number an indented BOM's lines 1, 1.1, 1.2, 2."""
    for header in (header for header in rows[0].cells if _key(header) in _COUNTERS):
        positions = [row.cells.get(header) for row in rows]
        if _counts_up(filled := list(filter(None, positions))) and _is_tree(filled):
            for row, position in zip(rows, positions, strict=True):
                row.level = position
            return True
    return False


def _levels_from_indentation(source: Source, rows: Sequence[BomRow]) -> None:
    """Take indented part numbers for levels only if they are too regular to be stray spaces."""
    widths = [len(text) - len(text.lstrip()) for text in (row.written("item").expandtabs(4) for row in rows)]
    widths = [width - widths[0] for width in widths]
    step = min(filter(None, widths), default=0)
    if step < 2 or sum(map(bool, widths)) < 2 or any(width % step for width in widths):
        return
    if all(after - before <= step for before, after in pairwise(widths)):
        for row, width in zip(rows, widths, strict=True):
            row.level = str(1 + width // step)
        source.warn(rows[0].file_name, "Its levels are read from the indentation. If that is wrong, give `columns`.")


def _numbers_lines(rows: Sequence[BomRow], columns: Columns) -> bool:
    values = [row.item for row in rows if row.item]
    if not _counts_up(values):
        return False
    if columns.keys() & {"designators", *_OTHER_NUMBERS}:
        return True
    consecutive = len(values) >= _FEWEST_COUNTED and values == [str(number + 1) for number in range(len(values))]
    # A column that is headed just as the field is named was written for Graphdeck, and means what it says.
    return "name" in columns and (_is_tree(values) or (consecutive and list(columns["item"]) != ["item"]))


def _places_parts(cells: list[str], columns: Columns) -> bool:
    """Eagle heads its designators "Part". Beside a quantity, they must look like them, and be of several kinds."""
    looks_so = look_like_designators(split_designators(" ".join(cells)))
    if "quantity" in columns:
        return looks_so and len({cell[0] for cell in cells}) >= 3
    return looks_so or not any(" " in cell for cell in cells)


def _names_kinds(rows: Sequence[BomRow]) -> bool:
    """Tell a column of words such as "Screw", each of which stands for several parts."""
    kinds = {(row.item, row.value, row.mpn) for row in rows if row.item and not re.search(r"\d", row.item)}
    return len({kind[0] for kind in kinds}) < len(kinds)


def _counts_up(values: Sequence[str]) -> bool:
    if not values or not all(OUTLINE.fullmatch(value) for value in values):
        return False
    numbers = [int(value.partition(".")[0]) for value in values]
    return numbers[0] <= 1 and all(0 <= after - before <= 10 for before, after in pairwise(numbers))


def _is_tree(values: Sequence[str]) -> bool:
    return any(after == f"{before.rstrip('.')}.1" for before, after in pairwise(values))
