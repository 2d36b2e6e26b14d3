import csv
import gzip
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from werewolf_models.errors import InputError
from werewolf_solver.formats.table import csv_lines, read_rows, stored_text


def read(tmp_path, text):
    path = tmp_path / "table.csv"
    path.write_bytes(text.encode())
    rows = read_rows(path, ["own_wins", "role", "shield"])
    return [(row.integer("own_wins"), row.word("role"), row.number("shield")) for row in rows]


@pytest.mark.parametrize(
    "text",
    [
        "own_wins,role,shield\n1,villager,0.25\n",
        "\ufeffown_wins,role,shield\r\n1,villager,0.25",
        " Own Wins , ROLE ,Shield \n 1 , Villager\xa0, 25% \n",
        "My table,,\n\n,,\nown_wins,role,shield\n\n,,\n1,villager,1/4\n\n",
        "```csv\nown_wins,role,shield\n\uff11,\uff36illager,\uff10\uff0e25\n```\n",
        "sep=;\nown_wins;role;shield\n1,0;villager;0,25\n",
        "own_wins\trole\tshield\n1\tvillager\t0,25\n",
        '"shield","notes","role","own_wins",,\n"0,25","two\nlines","villager","1",,\n',
        "own_wins,role,shield\nown_wins,role,shield\n1,villager,'1/4\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == [(1, "villager", Fraction(1, 4))]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "lacks the column"),
        ("own_wins,role\n", r"lacks the column\(s\) shield$"),
        ("own_wins,role,shield,Shield\n", "line 1: two columns"),
        ("own_wins,role,shield\n\n1,villager,0,25\n", "line 3: more cells.*semicolons"),
        ("own_wins,role,shield\n1,villager\n", "line 2: shield: a number is missing"),
        ("own_wins,role,shield\n1.5,villager,1\n", "line 2: own_wins.*whole"),
        ('own_wins,role,shield\n1,a,1\n1,"villager,1\n2,b,1\n', "line 3: a quote is never closed"),
    ],
)
def test_errors_name_the_line_and_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_a_packed_table_stands_in_for_an_absent_one(tmp_path):
    (tmp_path / "table.csv.gz").write_bytes(gzip.compress(b"a\n7\n"))
    assert [row.integer("a") for row in read_rows(tmp_path / "table.csv", ["a"])] == [7]


@pytest.mark.parametrize("cell", ["nan", "inf", "1e999", "1_0"])
def test_a_float_cell_is_always_finite(tmp_path, cell):
    (tmp_path / "table.csv").write_text(f"a\n{cell}\n")
    with pytest.raises(InputError, match="line 2"):
        [row.real("a") for row in read_rows(tmp_path / "table.csv", ["a"])]


@given(
    st.text(st.sampled_from("=+-@'\",; \t\r\n\0ab1") | st.characters(), max_size=8),
    st.floats(allow_nan=False, allow_infinity=False),
)
def test_text_stays_text_and_floats_keep_every_bit(tmp_path, name, number):
    lines = list(csv_lines(["name", "number"], [[name, number]]))
    assert not next(csv.reader(lines[1:]))[0].lstrip().startswith(("=", "+", "-", "@"))
    assert not any(part.startswith(("=", "+", "-", "@")) for part in lines[1].split(";"))
    (tmp_path / "table.csv").write_text("".join(lines), encoding="utf-8")
    (row,) = read_rows(tmp_path / "table.csv", ["name", "number"])
    assert (row.text("name"), row.real("number")) == (stored_text(name), number)


@given(st.text('01,;"\n\r\t./%e-\0\ufeff ', max_size=30))
def test_any_rows_are_read_or_refused(tmp_path, rows):
    try:
        found = read(tmp_path, "own_wins,role,shield\n" + rows)
    except InputError as error:
        assert "table.csv" in str(error)
    else:
        assert len(found) <= len(rows.splitlines())
