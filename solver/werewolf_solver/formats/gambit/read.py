"""Read a Gambit file of either kind. Its first line says which, whatever its name."""

from pathlib import Path

from werewolf_solver._collector import uncollected
from werewolf_solver.formats.gambit.efg import read_tree
from werewolf_solver.formats.gambit.game import MAX_GAME_BYTES, FileGame
from werewolf_solver.formats.gambit.nfg import read_table
from werewolf_solver.formats.gambit.scanner import Scanner
from werewolf_solver.formats.text import read_text


def read_game(path: Path) -> FileGame:
    """The game in a file. Anything else raises an InputError that names the line."""
    text = read_text(path, MAX_GAME_BYTES).removesuffix("\x1a")  # DOS editors end files so.
    if '"' not in text:  # A word processor has curled every quote.
        text = text.replace("\u201c", '"').replace("\u201d", '"').replace("\u201e", '"')
    scanner = Scanner(path, text)
    with uncollected():
        return read_tree(scanner) if scanner.kind == "EFG" else read_table(scanner)
