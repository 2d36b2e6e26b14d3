"""What the Duel's table shows: the bluffs, and the explorer's data."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from werewolf_models.duel import CARDS, HAND, ROLES, TORCH, WEREWOLF, Score, open_scores
from werewolf_solver._words import joined
from werewolf_solver.formats.duel_histories import GOES_ON, OUTCOMES, START, Histories
from werewolf_solver.formats.duel_table import PLAY, Numbers, read_saved
from werewolf_solver.report import charts, commands, crib
from werewolf_solver.report.document import Block, Chart, Explorer, Missing, Section, Table, Text
from werewolf_solver.report.figures import percent
from werewolf_solver.report.results import DuelResult

MAX_TABLE_ROWS = 2_000_000
MAX_EXPLORER_ROWS = 50_000

_SHOWN_WINS = 6
_RARE = 5e-4
_MOST_BLUFFS = 8
_WEREWOLF, _TORCH = ROLES.index(WEREWOLF), CARDS.index(TORCH)
_BLUFFS, _EXPLORER = "When does the Werewolf bluff?", "Explore a round"

Saved = Mapping[Score, Numbers]


def shown_scores(by_score: Mapping[Score, float]) -> dict[Score, float]:
    """The scores that fit a grid: in a long match, the start and the last few wins."""
    last = max(by_score)[0]
    shown = {0, *range(last, max(0, last - _SHOWN_WINS + 1), -1)}
    return {score: value for score, value in by_score.items() if set(score) <= shown}


def sections(duel: DuelResult) -> list[Section]:
    """The sections that need the strategy table."""

    def instead(block: Block) -> list[Section]:
        return [Section("duel-play", "Bluffs, crib sheet and explorer", [block])]

    if not duel.has_table:
        return instead(Missing("the strategy table", commands.solve(duel.config, "duel")))
    histories = Histories(duel.config)
    rows = len(ROLES) * len(histories) * len(open_scores(duel.config))
    if rows > MAX_TABLE_ROWS:
        return instead(Text(f"The table has {rows:,} rows. A report reads {MAX_TABLE_ROWS:,}."))
    saved = read_saved(duel.folder, histories)
    return [
        Section("duel-bluffs", _BLUFFS, list(_bluffs(histories, saved))),
        crib.section(histories, saved[0, 0]),
        Section("duel-explorer", _EXPLORER, list(_explorer(histories, saved))),
    ]


def _bluffs(histories: Histories, saved: Saved) -> Iterator[Block]:
    """A bluff is a Werewolf's Torch. Counting only its first one gives a chance for each round."""
    unlit = np.array(["T" not in name[::3] for name in histories.names])
    torches, bluffing = {}, {}
    for score, numbers in saved.items():
        reach, play = numbers[_WEREWOLF, :, 0], numbers[_WEREWOLF, :, PLAY]
        torches[score] = reach * (histories.config.villager_cards + 1) * play[:, _TORCH]
        bluffing[score] = float(torches[score][unlit].sum())
    bluffs = [score for score, chance in bluffing.items() if chance >= _RARE]
    meaning = "A Torch makes the Werewolf look like a Villager, but turns a footprint against it."
    if not bluffs:
        yield Text(meaning, "In this equilibrium, never.")
        return
    most = max(bluffs, key=lambda score: round(bluffing[score], 4))
    standings = dict.fromkeys(
        "ahead" if own > other else "behind" if own < other else "level" for own, other in bluffs
    )
    yield Text(
        f"{meaning} Another equilibrium may bluff at other rates.",
        f"{'Only when' if len(standings) < 3 else 'When'} {joined(list(standings))}, "
        f"and in at most {percent(bluffing[most])} of its rounds.",
    )
    cells = {
        score: charts.Cell(percent(chance), -0.8 * chance / bluffing[most])
        if chance >= _RARE
        else charts.Cell("0%", 0)
        for score, chance in shown_scores(bluffing).items()
    }
    title = "Rounds in which the Werewolf plays a Torch"
    yield Chart("duel-bluffs", title, charts.grid("Its wins", "Villager's wins", cells))
    moments = sorted(
        (-round(float(chances[history]), 4), score, int(history))
        for score, chances in torches.items()
        for history in np.flatnonzero(chances >= _RARE)
    )
    rows = [
        [
            "{}-{}".format(*score),
            _cards_so_far(histories.names[history]),
            percent(saved[score][_WEREWOLF, history, PLAY][_TORCH]),
        ]
        for _, score, history in moments[:_MOST_BLUFFS]
    ]
    header = ["Score", "Cards so far, the Werewolf's first", "Torch"]
    yield Table("The commonest bluffs", header, rows, words=2, folded=True)


def _cards_so_far(history: str) -> str:
    if history == START:
        return "None"
    names = {"S": "Shield", "T": "Torch"}
    return ", then ".join(
        " against ".join(names[card] for card in pair) for pair in history.split()
    )


def _explorer(histories: Histories, saved: Saved) -> Iterator[Block]:
    room = MAX_EXPLORER_ROWS // (len(ROLES) * len(histories))
    if not room:
        yield Text(f"A round has {len(histories):,} histories, too many for a page.")
        return
    scores = sorted(sorted(saved, key=sum)[:room])
    text = "Pick a score and a role, then enter each day's cards. The figures are the table's own."
    if len(scores) < len(saved):
        text += f" The page has room for {len(scores)} of the {len(saved)} scores."
    yield Text(text)
    shown = {score: _for_json(_advice(histories, saved, score)) for score in scores}
    yield Explorer(
        {
            "goal": histories.config.objective,
            "days": histories.config.days,
            "needed": histories.config.footprints,
            "footprints": histories.footprints.tolist(),
            "after": [_after(histories, role) for role in range(len(ROLES))],
            "scores": {"{}-{}".format(*score): rows for score, rows in shown.items()},
        }
    )


def _advice(histories: Histories, saved: Saved, score: Score) -> Numbers:
    """A score's rows, with no odds on the other's role where no role would have played so."""
    other = saved[score[::-1]][:, histories.mirror, PLAY]
    played = np.ones((len(ROLES), len(histories)))
    for rows in histories.days[1:]:
        before = histories.parent[rows]
        played[:, rows] = played[:, before] * other[:, before, histories.other_card[rows]]
    numbers = saved[score][..., 1:].copy()
    numbers[:, ~played.any(axis=0), -1] = np.nan
    return numbers


def _for_json(numbers: Numbers) -> Any:
    return np.where(np.isnan(numbers), np.array(None), numbers.round(7)).tolist()


def _after(histories: Histories, role: int) -> Any:
    """By history, own card and their card: the next history, or whether the round is won.

    A player's own win never depends on the other's role, so one role stands for both.
    """
    other = 1 - role
    own_cards, their_cards = len(HAND[ROLES[role]]), len(HAND[ROLES[other]])
    ends = histories.ends[role, other, :own_cards, :their_cards]
    words = ["won" if outcome.value[0] else "lost" for outcome in OUTCOMES]
    after = np.array([*words, None], object)[ends]
    after[:2, :2] = np.where(ends[:2, :2] == GOES_ON, histories.child, after[:2, :2])
    return after.transpose(2, 0, 1).tolist()
