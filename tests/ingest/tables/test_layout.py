import pytest

from graphdeck import SourceError

HEADER, BODY = "id,name,qty\n", "P1,Hex bolt,2\nP2,Nut,3\n"
TABLE = HEADER + BODY
ROWS = [("P1", "Hex bolt", 2), ("P2", "Nut", 3)]


@pytest.mark.parametrize(
    "above", ["Parts list\n", "Parts list,,\n,,\n", "Name:,Pump\nID:,77\n\n", "# made by hand, in May\n", "\n\n"]
)
def test_titles_are_passed_over(read, above):
    assert read(above + TABLE).clean == ROWS


@pytest.mark.parametrize(
    "below",
    [
        "\n,,\n",
        "Total,,5\n",
        ",Total,5\n",
        ",,5\n",
        "\nGrand total:,,99\n",
        "Note: prices exclude VAT,,\n",
        "\nExported by Sam, 3 May 2025, from the ERP\n",
        "\n(2 rows affected)\n",
        "\nAsk purchasing before ordering,,\nThank you,,\n",
        "*** End of report ***",
    ],
)
def test_notes_and_totals_below_are_left_out(read, below):
    assert read(TABLE + below).clean == ROWS


@pytest.mark.parametrize("between", [" ID , Name , QTY\n", "---,---,---\n", "Page 1 of 2\n", "Subtotal,,2\n", " , ,\n"])
def test_page_furniture_is_left_out(read, between):
    assert read(f"{HEADER}P1,Hex bolt,2\n{between}P2,Nut,3\n").clean == ROWS


def test_a_row_of_units_is_part_of_the_header(read):
    assert read(HEADER + ",,pcs\n" + BODY).clean == ROWS


@pytest.mark.parametrize("last", ["P3,,", "\nP3,,", "P3,Total,5", "P3,Note: fragile,1", "#4,,", "END-CAP,,"])
def test_a_sparse_last_row_is_data(read, last):
    assert len(read(f"{TABLE}{last}\n").clean) == 3


@pytest.mark.parametrize(
    "last", ["P3 hex nut zinc plated 7", "\nX;washer for the lid;7", "Great Lakes Steel Company", "# 3,Cog"]
)
def test_a_mangled_last_row_is_bad_and_not_a_note(read, last):
    assert "but the header has 3" in read(f"{TABLE}{last}\n").bad[0]


def test_a_company_called_total_is_kept_and_the_doubt_is_reported(read):
    result = read("id,qty\nShell,2\nBP,3\nTotal,4\n")
    assert result.column("id") == ["Shell", "BP", "Total"]
    assert "row 4: this was read as data" in result.warnings[0]


def test_a_last_row_without_its_key_is_bad_and_not_a_total(read):
    assert "row 4: column 'id': it is empty" in read(TABLE + ",,4\n").bad[0]


def test_a_row_left_out_for_its_looks_alone_is_reported(read):
    result = read(TABLE + "Thermal paste as needed,,\n")
    assert len(result.rows) == 2
    assert "row 4: this was left out as a note" in result.warnings[0]


@pytest.mark.parametrize("count", [998, 999, 1000, 1049, 1999, 2051])
def test_notes_are_found_wherever_a_batch_ends(read, count):
    body = "".join(f"P{number},Bolt,1\n" for number in range(count))
    result = read(f"{HEADER}{body},,{count}\nSource: ERP\n" + ",,\n" * 1500)
    assert len(result.clean) == count
    assert result.rows[-1].where == f"t.csv row {count + 1}"


def test_data_above_the_header_is_not_taken_for_a_title(read):
    with pytest.raises(SourceError, match="header_row: 2"):
        read("P0,Pin,1\n" + TABLE)
    assert read("P0,Pin,1\n" + TABLE, header_row=2).clean == ROWS


def test_a_second_table_with_its_columns_swapped_is_refused(read):
    with pytest.raises(SourceError, match=r"row 4: .* another order"):
        read(TABLE + "name,id,qty\nPin,P3,1\n")


def test_a_shifted_row_is_bad_but_a_remark_in_the_margin_is_not(read):
    result = read("id,name,qty,\nP1,Bolt,2,\nP2,Acme,Inc,3\nP3,Nut,4,check this\n", columns={"id": "id"})
    assert result.column("id") == ["P1", "P3"]
    assert "row 3: it runs past the last header" in result.bad[0]
    assert "row 4" in result.warnings[0]


def test_a_file_with_no_header_needs_names_for_all_its_columns(read):
    assert read(BODY, header=["id", "name", "qty"]).clean == ROWS
    assert read("a,b,c\n" + BODY, header=["id", "name", "qty"], header_row=1).clean == ROWS
    with pytest.raises(SourceError, match="`header`"):
        read(BODY)
    with pytest.raises(SourceError, match="2 names, but the rows have 3"):
        read(BODY, header=["id", "name"])
