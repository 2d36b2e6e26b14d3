"""Race the engine against its peers, and print the Markdown tables of docs/performance.md.

    python benchmarks/speed.py
    python benchmarks/speed.py --sections iteration cfr --games leduc duel --rounds 5

The games come from the `test` extra's OpenSpiel. The sections `iteration` and `cfr` also install
OpenSpiel, LiteEFG and NoRegret in an environment of their own. All times are CPU seconds. Ratios
are medians over rounds in which the solvers take turns, with their range.
"""

import argparse
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from peers import product
from peers.client import VARIANTS, Environment, Peer, PeerError
from peers.figures import table
from peers.games import GAMES, UNTUNED, prepare
from peers.races import HEADINGS, Race

ALONE = {"startup": product.startup, "scale": product.scale}
SECTIONS = [*ALONE, *HEADINGS]


def loaded(environment: Environment, path: Path, stack: ExitStack) -> dict[str, Peer]:
    """The peers that can load the game. Any other is named, with its cause."""
    peers = {}
    for name in VARIANTS:
        try:
            peers[name] = Peer(environment, name, path, stack)
        except PeerError as error:
            print(f"{name} failed on {path.stem}: {error}\n")
    if not peers:
        raise PeerError(f"no peer could load {path.stem}")
    return peers


def races(sections: list[str], games: list[str], rounds: int, folder: Path) -> None:
    """Run the races game by game, so that each peer loads each game once."""
    rows: dict[str, dict[str, list[str]]] = {section: {} for section in sections}
    with tempfile.TemporaryDirectory() as work:
        environment = None if sections == ["default"] else Environment(folder, Path(work))
        for name in games:
            path, form = prepare(name, Path(work))
            with ExitStack() as stack:
                peers = loaded(environment, path, stack) if environment else {}
                race = Race(name, form, peers, rounds)
                for section in sections:
                    rows[section][name] = getattr(race, section)()
                    print(section, *rows[section][name], sep=" | ", file=sys.stderr)
    for section in sections:
        title, header = HEADINGS[section]
        for note, untuned in (("", False), (", on games that it was never tuned on", True)):
            if part := [row for name, row in rows[section].items() if (name in UNTUNED) == untuned]:
                print(table(title + note, header, part))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--sections", nargs="+", choices=SECTIONS, default=SECTIONS)
    parser.add_argument("--games", nargs="+", choices=GAMES, default=list(GAMES))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--peers", type=Path, default=Path("out/peers"), help="where the peers are installed"
    )
    options = parser.parse_args()
    for section, measure in ALONE.items():
        if section in options.sections:
            print(measure(options.rounds), flush=True)
    if sections := [section for section in HEADINGS if section in options.sections]:
        try:
            races(sections, options.games, options.rounds, options.peers.absolute())
        except PeerError as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
