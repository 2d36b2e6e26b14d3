"""The races on one game. Each makes one row of a table, from runs that take turns."""

import statistics
from dataclasses import dataclass, replace

from peers.client import VARIANTS, Peer
from peers.figures import Ratio, cpu_seconds, median, verdict
from peers.plain_lp import plain_lp
from werewolf_solver._run import Control
from werewolf_solver.engine.cfr import Learner, solve_cfr
from werewolf_solver.engine.constant_sum import solve_constant_sum
from werewolf_solver.engine.form import SequenceForm
from werewolf_solver.engine.solution import Solution, measured

LEDUC_LEAVES = 5520
CFR_TOLERANCE = 1e-4
DEFAULT_TOLERANCE = 1e-6
PATIENCE = 30  # A peer is stopped once it has taken this many times as long as we did.


def _checked(found: Solution) -> Solution:
    if not found.converged:
        raise RuntimeError(f"{found.method} stopped at a gap of {found.nash_conv:.1e}")
    return found


def iteration_seconds(form: SequenceForm, iterations: int = 200) -> tuple[float, int]:
    """The cost of a CFR+ iteration, our checks included, and the sequences and non-zeros."""
    learner = Learner(form, "cfr+")
    learner.advance(10, -1.0)
    return cpu_seconds(lambda: learner.advance(iterations, -1.0)) / iterations, learner.work


@dataclass(frozen=True)
class Race:
    """One game, and the peers that have loaded it."""

    name: str
    form: SequenceForm
    peers: dict[str, Peer]
    rounds: int

    def iteration(self) -> list[str]:
        """The cost of one iteration of CFR+."""
        ours: list[float] = []
        theirs: dict[str, list[float]] = {name: [] for name in self.peers}
        for _ in range(self.rounds):
            ours.append(iteration_seconds(self.form)[0])
            for name, peer in self.peers.items():
                theirs[name].append(peer.ask(seconds=0.2))
        times = [median(theirs[name], 1e-6) if name in theirs else "failed" for name in VARIANTS]
        fastest = Ratio(min(theirs.values(), key=statistics.median), ours)
        spiel = Ratio(theirs["OpenSpiel"], ours) if "OpenSpiel" in theirs else None
        leaves = len(self.form.tree.leaf_outcome)
        met = spiel is not None and spiel.median >= 150 and fastest.median >= 20
        target = verdict("150 and 20", met) if leaves >= LEDUC_LEAVES else "none"
        cells = [median(ours, 1e-6), *times, str(spiel or "failed"), str(fastest), target]
        return [self.name, f"{leaves:,}", *cells]

    def _our_cfr(self) -> float:
        return cpu_seconds(lambda: _checked(solve_cfr(self.form, CFR_TOLERANCE, Control())))

    def _best_peer(self, cap: float) -> tuple[str, str] | None:
        """The quickest peer and variant within `cap` seconds.

        Peers run the same algorithms, so one whose iterations cost over thrice another's is spared.
        """
        pace = {name: peer.ask(seconds=0.1) for name, peer in self.peers.items()}
        best = None
        for name in sorted(pace, key=pace.__getitem__):
            for variant in VARIANTS[name] if pace[name] <= 3 * min(pace.values()) else ():
                spent, met = self.peers[name].ask(variant=variant, tolerance=CFR_TOLERANCE, cap=cap)
                if met:
                    best, cap = (name, variant), spent
        return best

    def cfr(self) -> list[str]:
        """The time to a NashConv of 1e-4 by CFR alone."""
        self._our_cfr()
        first = self._our_cfr()
        best = self._best_peer(max(0.5, PATIENCE * first))
        if best is None:
            cells = ["all stopped", "", f"over {PATIENCE}", verdict("25", met=True)]
            return [self.name, median([first], 1e-3), *cells]
        ours, theirs = [], []
        for _ in range(self.rounds):
            ours.append(self._our_cfr())
            request = {"variant": best[1], "tolerance": CFR_TOLERANCE, "cap": 1e9}
            theirs.append(self.peers[best[0]].ask(**request)[0])
        ratio = Ratio(theirs, ours)
        cells = [" ".join(best), median(theirs, 1e-3), str(ratio)]
        return [self.name, median(ours, 1e-3), *cells, verdict("25", ratio.median >= 25)]

    def _unprepared(self) -> SequenceForm:
        """The form without anything that an earlier run has worked out for it."""
        players = tuple(replace(player) for player in self.form.players)
        return SequenceForm(replace(self.form.tree, players=players), self.form.payoffs)

    def _our_default(self) -> Solution:
        return _checked(solve_constant_sum(self._unprepared(), DEFAULT_TOLERANCE, Control()))

    def _plain_lp(self) -> Solution:
        form = self._unprepared()
        return _checked(measured(form, plain_lp(form), DEFAULT_TOLERANCE, "lp"))

    def default(self) -> list[str]:
        """The time to a checked NashConv of 1e-6, from the bare arrays."""
        method = self._our_default().method
        pairs = [
            (cpu_seconds(self._our_default), cpu_seconds(self._plain_lp))
            for _ in range(self.rounds)
        ]
        ours, theirs = zip(*pairs, strict=True)
        ratio = Ratio(theirs, ours)
        cells = [median(ours, 1e-3), method, median(theirs, 1e-3), str(ratio)]
        return [self.name, *cells, verdict("2", ratio.median >= 2)]


HEADINGS = {
    "iteration": (
        "One iteration of CFR+, in microseconds",
        ["Game", "Leaves", "Ours", *VARIANTS, "OpenSpiel / ours", "Fastest / ours", "Target"],
    ),
    "cfr": (
        "To a NashConv of 1e-4 by CFR, in milliseconds",
        ["Game", "Ours", "Best peer", "Its time", "Peer / ours", "Target"],
    ),
    "default": (
        "To a checked NashConv of 1e-6 by the default method, in milliseconds",
        ["Game", "Ours", "Method", "Plain LP", "LP / ours", "Target"],
    ),
}
