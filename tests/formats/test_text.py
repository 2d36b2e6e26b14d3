import gzip
import os
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from werewolf_models.errors import InputError, TooLargeError
from werewolf_solver.formats.numbers import distribution, parse_number
from werewolf_solver.formats.step_table import read_step_table
from werewolf_solver.formats.text import (
    MAX_LINE,
    markdown_text,
    read_lines,
    read_text,
    terminal_text,
)


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_any_encoding_and_line_end_gives_the_same_text(tmp_path, encoding, ending):
    path = tmp_path / "file"
    path.write_bytes(f"Sørensen{ending}50 €{ending}".encode(encoding))
    assert read_text(path, 1000) == "Sørensen\n50 €\n"


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_valid_utf8_is_never_taken_for_another_encoding(tmp_path, text):
    (tmp_path / "file").write_bytes(text.encode())
    assert read_text(tmp_path / "file", 10**6) == text
    assert "".join(read_lines(tmp_path / "file", 10**6)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("name", ["é", "café", "±½÷", "ÀÉÎÕÜ", "£5 “µ”", "\x1b[2J"])
@pytest.mark.parametrize("lines_before", [0, 5000])
def test_names_that_look_like_no_language_are_kept(tmp_path, encoding, name, lines_before):
    text = 'game = "duel"\n' + "# rules\n" * lines_before + f"# {name}\n"
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file", 10**6) == text


@pytest.mark.parametrize("encoding", ["shift_jis", "cp1251", "gbk"])
def test_a_comment_in_another_code_page_spoils_only_itself(tmp_path, encoding):
    (tmp_path / "file").write_bytes("# Ѓ №\ndays = 3\n".encode(encoding, "ignore"))
    assert read_text(tmp_path / "file", 1000).split("\n")[1:] == ["days = 3", ""]


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_a_file_may_mix_utf8_and_windows_1252(tmp_path, mark):
    parts = ["Łódź \u2212 あ\n".encode(), "café 5 €\n".encode("cp1252"), "Sørensen\n".encode()]
    (tmp_path / "file").write_bytes(mark + b"".join(parts))
    assert read_text(tmp_path / "file", 1000) == "Łódź \u2212 あ\ncafé 5 €\nSørensen\n"


def test_limits_apply_to_what_a_packed_file_holds(tmp_path):
    path = tmp_path / "table.csv.gz"
    path.write_bytes(gzip.compress(b"a\n" * 100_000))
    with pytest.raises(TooLargeError, match="limit"):
        list(read_lines(path, 10_000))


def test_an_endless_line_is_refused(tmp_path):
    path = tmp_path / "file"
    path.write_text("a\n" + "b" * (MAX_LINE + 1))
    with pytest.raises(TooLargeError, match="line 2"):
        list(read_lines(path, 10**9))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("book.xlsx", b"PK\x03\x04\x14\x00\x06\x00", "not a text file"),
        ("cut.gz", gzip.compress(b"abc" * 1000)[:-12], "cannot read"),
        ("plain.gz", b"plain text", "cannot read"),
    ],
    ids=["binary", "cut", "not-packed"],
)
def test_files_that_are_not_text_are_refused(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_text(tmp_path / name, 10**6)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_rather_than_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="not an ordinary file"):
        read_text(tmp_path / "pipe", 100)


@pytest.mark.parametrize(
    "text", ["0.25", ".25", "0,25", " 1/4 ", "1 / 4", "25%", "25,0 %", "2.5E-1", "+0.250"]
)
def test_spellings_of_a_quarter(text):
    assert parse_number(text) == Fraction(1, 4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "missing"),
        ("nan", "not a number"),
        ("inf", "not a number"),
        ("1_0", "not a number"),
        ("1/0", "divides by zero"),
        ("1,250", "ambiguous"),
        ("1e999999999", "limit"),
        pytest.param("9" * 5000, "digits", id="long"),
    ],
)
def test_bad_numbers_name_their_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_number(text)


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_every_float_is_read_back(number):
    assert float(parse_number(repr(number))) == number


@given(st.text("0123456789+-.,/%eE \u2212\u0663", max_size=12))
def test_any_text_is_a_number_or_an_input_error(text):
    try:
        number = parse_number(text)
    except InputError:
        return
    assert parse_number(str(number)) == number


def test_rounded_probabilities_are_scaled_but_wrong_ones_refused():
    assert distribution([Fraction(33, 100)] * 3) == [Fraction(1, 3)] * 3
    with pytest.raises(InputError, match=r"add to 0\.9,"):
        distribution([Fraction(1, 2), Fraction(2, 5)])
    with pytest.raises(InputError, match="% sign"):
        distribution([Fraction(60), Fraction(40)])
    with pytest.raises(InputError, match="negative"):
        distribution([Fraction(3, 2), Fraction(-1, 2)])


@pytest.mark.parametrize(
    ("chances", "message"),
    [
        (["1/3", "1/3"], "add to 2/3, not 1"),
        (["0.5", "0.49"], "add to 0.99, not 1"),
        (["1/3", "0.66666666666666666"], "add to 6.66667e-18 less than 1"),
        (["1", "1e-400"], "add to 1e-400 more than 1"),
    ],
)
def test_a_wrong_sum_is_never_shown_as_1(tmp_path, chances, message):
    rows = "".join(f"start,,{chance},,,\n" for chance in chances)
    (tmp_path / "village.csv").write_text("step,if,chance,do,letters,next\n" + rows)
    with pytest.raises(InputError, match=f"the chances {message}$"):
        read_step_table(tmp_path / "village.csv", exact=True)


def test_names_cannot_drive_the_terminal():
    shown = terminal_text("\x1b[2Jå\x9b\u202e\r\nb")
    assert shown == "<U+001B>[2Jå<U+009B><U+202E>  b"


def test_names_cannot_be_markdown():
    assert markdown_text("[a](b) <i> *c* |\n# d") == r"\[a\]\(b\) \<i\> \*c\* \| \# d"
