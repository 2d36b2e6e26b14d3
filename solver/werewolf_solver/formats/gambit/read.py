"""Read a Gambit file of either kind. Its first line says which, whatever its name."""

import gc
from pathlib import Path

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
    # Reading makes no cycles, and collections would rescan everything read so far.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return read_tree(scanner) if scanner.kind == "EFG" else read_table(scanner)
    finally:
        if collecting:
            gc.enable()
