import random
import re
from fractions import Fraction

import pytest

from werewolf_models.errors import InputError, TooLargeError
from werewolf_solver.formats.gambit import efg, nfg, scanner
from werewolf_solver.formats.gambit.game import MAX_DEPTH
from werewolf_solver.formats.gambit.read import read_game

HEAD = 'EFG 2 R "Title" { "Wolf" "Knight" }\n'
TREE = (
    HEAD
    + """"A comment"
c "" 1 "moon" { "full" 1/3 "half" 1/6 "new" 1/2 } 0
p "" 1 7 "den" { "hunt" "rest" } 1 "toll" { 0.5, -0.5 }
p "" 2 1 "gate" { "lock" "open" } 0
t "" 2 "" { -1, 1 }
t "" 3 "" { 2.25, -2.25 }
t "" 0
p "" 2 1 0
t "" 3
t "" 2 "" { -1, 1 }
t "" 4 "" { 3, -3 }
"""
)
TREE_LEAVES = [
    ((1, 1), Fraction(1, 3), (-0.5, 0.5)),
    ((1, 2), Fraction(1, 3), (2.75, -2.75)),
    ((2, 0), Fraction(1, 3), (0.5, -0.5)),
    ((0, 1), Fraction(1, 6), (2.25, -2.25)),
    ((0, 2), Fraction(1, 6), (-1, 1)),
    ((0, 0), Fraction(1, 2), (3, -3)),
]
TABLE_HEAD = 'NFG 1 R "Title" { "Wolf" "Knight" }\n'
TABLE = TABLE_HEAD + "{ 2 3 }\n1 2 0.5 4\n0 0 1 2\n5 6 7 -8\n"
OUTCOME_TABLE = (
    TABLE_HEAD
    + '{ { "a" "b" } { "x" "y" "z" } } "A comment"\n'
    + '{ { "" 1, 2 } { "half" 1/2 4 } { "" 5,6, } { "" 7, -8 } { "unused" 9 9 } }\n1 2 0 1 3 4'
)
TABLE_LEAVES = [
    ((1, 1), 1, (1, 2)),
    ((2, 1), 1, (0.5, 4)),
    ((1, 2), 1, (0, 0)),
    ((2, 2), 1, (1, 2)),
    ((1, 3), 1, (5, 6)),
    ((2, 3), 1, (7, -8)),
]


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "game").write_bytes(text.encode())
        return read_game(tmp_path / "game")

    return read


def leaves(game):
    payoffs = game.exact_payoffs()
    return [
        (tuple(sequences), game.chances[chance], tuple(payoffs[outcome]))
        for sequences, chance, outcome in zip(
            game.leaf_sequences.T.tolist(), game.leaf_chance, game.leaf_outcome, strict=True
        )
    ]


SAVINGS = {
    "as it is": lambda text: text,
    "byte-order mark and Windows line ends": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "upper case": str.upper,
    "lower case": str.lower,
    "stray spaces and blank rows": lambda text: text.replace(" ", " \t\xa0").replace("\n", "\n\n "),
    "one line": lambda text: " ".join(text.split()),
    "no spaces round braces": lambda text: re.sub(r" ?([{}]) ?", r"\1", text),
    "title row": lambda text: "My game\n\n" + text,
    "old letter": lambda text: text.replace(" R ", " D "),
    "curled quotes": lambda text: re.sub('"(.*?)"', "\u201c\\1\u201d", text),
    "semicolons": lambda text: text.replace(",", ";").replace(".", ","),
    "percentages": lambda text: text.replace("1/2", "50 %").replace("0.5", "50%"),
    "exponents": lambda text: text.replace("0.5", "5E-1"),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize(
    ("text", "expected"),
    [(TREE, TREE_LEAVES), (TABLE, TABLE_LEAVES), (OUTCOME_TABLE, TABLE_LEAVES)],
    ids=["tree", "table", "outcomes"],
)
def test_files_as_people_save_them(read, text, expected, saving):
    assert leaves(read(SAVINGS[saving](text))) == expected


@pytest.mark.parametrize(
    "rounded",
    [("0.17", "0.17", "0.67"), ("16,7%", "16,7%", "66,7%"), ("0.1667", "0.1667", "2/3")],
)
def test_rounded_probabilities_are_mended_with_a_note(read, rounded):
    actions = " ".join(f'"" {spelling}' for spelling in rounded)
    game = read(HEAD + f'c "" 1 "" {{ {actions} }} 0\n' + 't "" 0\n' * 3)
    assert [chance for _, chance, _ in leaves(game)] == [Fraction(n, 6) for n in (1, 1, 4)]
    assert "line 2" in game.notes[0]


def test_strings_hold_quotes_braces_backslashes_and_line_ends(read):
    game = read(HEAD + 'p "" 1 1 { "say \\"hi\\"" "{a\\b}\nc" } 0 t "" 0 t "" 0')
    assert game.infosets[0][0].actions == ('say "hi"', "{a\\b}\nc")


def test_constant_sum_is_judged_exactly_and_on_whole_paths(read):
    assert read(TREE).constant == 0
    assert read(TREE.replace("{ 3, -3 }", "{ 3, -3.00000000000000000000001 }")).constant is None
    toll = 'p "" 1 1 "" { "" "" } 1 "" { 5 0 } t "" 2 "" { 1 0 } t "" 3 "" { 0 1 }'
    assert read(HEAD + toll).constant == 6


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("EFG 2", "EFG 3", "line 1: only version 2"),
        ("EFG 2 R", "PNG", "line 1: expected EFG 2 R or NFG 1 R"),
        ('{ "Wolf" "Knight" }', "{ }", "line 1: the game has no players"),
        ("1/6", "1/12", "line 3: the probabilities add to 11/12"),
        ("1/6", f"{10**30 - 6}/{6 * 10**30}", "line 3: the probabilities add to 1e-30 less than 1"),
        ('1/3 "half" 1/6', '0.3 "half" 0.1', "line 3: the probabilities add to 9/10"),
        ('1/3 "half" 1/6', '2/3 "half" -1/6', "line 3: a probability is negative"),
        ('"half" 1/6', '"half"', "line 3: a number is missing"),
        ('p "" 1 7', 'p "" 3 7', "line 4: there is no player 3"),
        ('{ "hunt" "rest" }', "{ }", "line 4: .*one or more names"),
        ('"gate" { "lock"', '"gate { "lock"', "line 5: the string opened here.*quote missing"),
        ("2.25, -2.25", "2,25 -2,25", "line 7: 2 payoffs needed, 4 given; decimal commas"),
        ("2.25, -2.25", "nan, 0", "line 7: 'nan' is not a number"),
        ("2.25, -2.25", "1e999999999, 0", "line 7: .*limit"),
        ("2.25, -2.25", "1e101, 0", "line 7: .*limit"),
        ("-2.25 }", "-2.25", "line 7: expected a leaf"),
        ('t "" 0', 't "" 0 "" { 1 1 }', "line 8: outcome 0"),
        ('t "" 0', 't "" 9', "line 8: outcome 9 has no payoffs"),
        ('t "" 0', 'x "" 0', "line 8: expected a node"),
        ("2 1 0", '2 1 "" { "open" "lock" } 0', "line 9: .*'gate'.*other actions"),
        ("2 1 0", "2 5 0", "line 9: information set 5 of player 2 has no list"),
        ('t "" 3\n', 't "" 3 "" { 0 0 }\n', "line 10: outcome 3 had other payoffs"),
        ('t "" 4 "" { 3, -3 }\n', "", "line 11: the file ends"),
        ('t "" 4 "" {', 't "" 4 "{', "line 12: the string opened here is never closed"),
        ("{ 3, -3 }\n", '{ 3, -3 }\nt "" 0', "line 13: .*the tree is complete"),
        ('2 1 "gate" { "lock" "open" }', "1 7", "line 5: imperfect recall: information set 7"),
    ],
)
def test_errors_in_a_tree_name_the_line_and_cause(read, old, new, message):
    assert old in TREE
    with pytest.raises(InputError, match=message):
        read(TREE.replace(old, new))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE.replace("7 -8", "7 -8,000"), "line 5: '-8,000' is ambiguous"),
        (TABLE + "9", "12 numbers needed, 13 given"),
        (TABLE.replace("0 0 1", "0 zero 1"), "line 4: 'zero' is not a number"),
        (TABLE.replace("{ 2 3 }", "{ 2 }"), "line 2: there are 2 players, but strategies for 1"),
        (TABLE.replace("{ 2 3 }", "{ 2 0 }"), "line 2: player 2 has no strategies"),
        (TABLE.replace("{ 2 3 }", "{ 999999999 999999999 }"), "line 2: .*the limit is"),
        (TABLE.replace("{ 2 3 }", "{ 1 30000000 }"), "60,000,000 numbers needed, 12 given"),
        (OUTCOME_TABLE.replace("0 1 3", "0 6 3"), "line 4: '6' is not an outcome's number"),
        (OUTCOME_TABLE.replace("7, -8", "7"), "line 3: 2 payoffs needed, 1 given"),
    ],
    ids=range(9),
)
def test_errors_in_a_table_name_the_line_and_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("saving", ["as it is", "semicolons", "percentages"])
@pytest.mark.parametrize("gap", [" ", ","])
@pytest.mark.parametrize("piece", [1, 2, 3, 5])
def test_a_table_is_the_same_wherever_it_is_cut(read, monkeypatch, saving, gap, piece):
    monkeypatch.setattr(nfg, "_PIECE", piece)
    monkeypatch.setattr("werewolf_solver.formats.gambit.game.REMEMBERED", 2)
    text = TABLE_HEAD + "{ 2 3 }" + gap.join("1 2 0.5 4 0 0 1 2 5 6 7 -8".split())
    assert leaves(read(SAVINGS[saving](text))) == TABLE_LEAVES


def chain(depth, node):
    return HEAD + "".join(node.format(level + 1) for level in range(depth)) + 't "" 0\n'


def test_depth_is_limited_but_not_by_recursion(read):
    node = 'p "" 1 {} "" {{ "stop" "go" }} 0\nt "" 0\n'
    assert len(read(chain(10_000, node)).infosets[0]) == 10_000
    with pytest.raises(TooLargeError, match="moves deep"):
        read(chain(MAX_DEPTH + 1, 'p "" 1 {} {{ "" }} 0\n'))


@pytest.mark.parametrize("text", [TREE, OUTCOME_TABLE], ids=["tree", "table"])
def test_a_list_past_the_limit_is_refused(read, monkeypatch, text):
    monkeypatch.setattr(scanner, "MAX_LIST", 2)
    with pytest.raises(TooLargeError, match=r"line [23]: a list has over 2 names"):
        read(text)


def test_exact_products_cannot_grow_without_limit(read, monkeypatch):
    big = 10**999
    with pytest.raises(TooLargeError, match="digits"):
        read(chain(100, f'c "" {{}} "" {{{{ "" 1/{big} "" {big - 1}/{big} }}}} 0\nt "" 0\n'))
    monkeypatch.setattr(efg, "MAX_TOTAL_BITS", 10_000)
    with pytest.raises(TooLargeError, match="MB"):
        read(chain(200, 'c "" {} "" {{ "" 1/3 "" 2/3 }} 0\nt "" 0\n'))


@pytest.mark.parametrize("text", [TREE, TABLE, OUTCOME_TABLE], ids=["tree", "table", "outcomes"])
def test_a_mutated_file_is_a_whole_game_or_an_error_with_a_line(read, text):
    rng = random.Random(1)
    words = re.findall(r'"[^"]*"|\s+|\d+|.', text)
    spare = [*words, '"', "\\", "%", ";", "e", "-", "/", "\u0663", "\xb2", "9" * 25, "9" * 5000, ""]
    accepted = 0
    for _ in range(1000):
        mutant = words.copy()
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(mutant))
            mutant[at : at + rng.randint(0, 2)] = [rng.choice(spare)]
        try:
            game = read("".join(mutant))
        except InputError as error:
            assert re.search(r", line \d+: ", str(error))
            assert len(str(error)) < 600
            continue
        accepted += 1
        first_choices = [{0} | {one.first for one in own} for own in game.infosets]
        assert (
            1
            >= sum(
                chance
                for sequences, chance, _ in leaves(game)
                if all(map(set.__contains__, first_choices, sequences))
            )
            > 0
        )
    assert 10 < accepted < 500
