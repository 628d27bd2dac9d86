"""Reading bills of materials: parent-child, indented or flat."""

from collections.abc import Iterator
from itertools import chain, groupby

from pydantic import BaseModel, ConfigDict, Field

from graphdeck import Fact, Source
from packs.supply_chain.extractors.bom.columns import BomRow
from packs.supply_chain.extractors.bom.facts import facts_of
from packs.supply_chain.extractors.bom.guesses import drop_prices, settle
from packs.supply_chain.extractors.bom.lines import Line, read_lines
from packs.supply_chain.extractors.bom.parents import find_parents
from packs.supply_chain.extractors.bom.plain import Table, take_plain_rows
from packs.supply_chain.extractors.bom.unread import doubt_quantities
from packs.supply_chain.schema import pack


class BomOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)

    product: str | None = Field(None, description="the item that a flat BOM builds; by default, the file's name")
    supplier_columns: dict[str, str] | None = Field(
        None, description="header: the supplier that sells each line whose cell is filled"
    )


@pack.extractor(row=BomRow, options=BomOptions)
def bom(source: Source) -> Iterator[Fact]:
    """A BOM line a row."""
    tables = []
    for file_name, group in groupby(source.batches(BomRow), key=lambda rows: rows[0].file_name):
        # The columns are asked for first, because reading a table's last row opens the next table.
        tables.append(Table(file_name, source.columns, list(group)))
    samples = [table.batches[0] for table in tables]
    plain = take_plain_rows(source, tables)
    lines = [line for table in tables if table.batches for line in _lines(source, table)]
    for table, sample in () if source.columns_given else zip(tables, samples, strict=True):
        doubt_quantities(source, sample, table.columns)
    yield from facts_of(source, lines)
    yield from plain.facts()


def _lines(source: Source, table: Table) -> list[Line]:
    rows = list(chain.from_iterable(table.batches))
    table.batches.clear()
    if not source.columns_given:
        drop_prices(rows)
        if not table.settled:
            table.columns = settle(source, rows, table.columns)
    found = read_lines(source, rows, table.columns)
    return find_parents(source, table.file_name, found, has_parents="parent" in table.columns)
