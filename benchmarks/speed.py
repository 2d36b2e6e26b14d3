"""Race the engine against its peers, and print the Markdown tables of docs/performance.md.

    python benchmarks/speed.py
    python benchmarks/speed.py --sections iteration cfr --games leduc duel --rounds 5

The first run installs OpenSpiel, LiteEFG and NoRegret in an environment of their own. All times
are CPU seconds. Ratios are medians over rounds in which the solvers take turns, with their range.
"""

import argparse
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from peers import product
from peers.client import VARIANTS, Environment, Peer, PeerError
from peers.figures import table
from peers.games import GAMES, prepare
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
    rows: dict[str, list[list[str]]] = {section: [] for section in sections}
    with tempfile.TemporaryDirectory() as work:
        environment = Environment(folder, Path(work))
        for name in games:
            path, form = prepare(name, Path(work), environment)
            with ExitStack() as stack:
                peers = {} if sections == ["default"] else loaded(environment, path, stack)
                race = Race(name, form, peers, rounds)
                for section in sections:
                    rows[section].append(getattr(race, section)())
                    print(section, *rows[section][-1], sep=" | ", file=sys.stderr)
    for section in sections:
        print(table(*HEADINGS[section], rows[section]))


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
