"""Random step tables, and brute force on the labelled tree, written from the tables' page alone."""

import random
from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import permutations

from werewolf_models.game import CHANCE, END
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.default import default_actions
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_solver.formats.step_table import Case, Choice, StepTable

START = "start"
OPTIONAL = (say.SAYS, say.LOOKS, say.GUARDS, say.SENT, say.SEER_FOUND, say.MEDIUM_FOUND)


def in_letters(facts, seats):
    return say.renamed(facts, {seat: letter for letter, seat in enumerate(seats)})


def holding(cases, facts, seats):
    lettered = set(in_letters(facts, seats))
    return next((case.choices for case in cases if lettered.issuperset(case.when)), ())


def openings(table, observed, players):
    return [
        (case.choices, seats)
        for seats in permutations(range(players))
        for lettered in [in_letters(observed, seats)]
        for case in table.start
        if case.when == lettered
    ]


def random_tables(config, seed, games=60):
    """Tables grown by playing: with lotteries, empty moves, changes of letters and gaps."""
    game, dice = Mansion(config), random.Random(seed)
    tables = [StepTable() for _ in game.players]
    for _ in range(games):
        places = [(START, None)] * len(tables)
        observed = [()] * len(tables)
        position = game.start()
        while (side := game.mover(position)) != END:
            if side == CHANCE:
                action = dice.choice(game.actions(position))
            else:
                action, places[side] = _grow(
                    game, position, tables[side], places[side], observed[side], dice
                )
                observed[side] = ()
            position, seen = game.play(position, action)
            observed = [old + new for old, new in zip(observed, seen, strict=True)]
    return tables


def _grow(game, position, table, place, observed, dice):
    step, seats = place
    facts = observed + game.known(position, game.mover(position))
    while step is not None:
        if step == START:
            players = len(position.roles)
            if not openings(table, observed, players):
                seats = dice.sample(range(players), players)
                rows = _rows(game, position, table, seats, dice)
                table.start.append(Case(in_letters(observed, seats), rows))
            rows, seats = dice.choice(openings(table, observed, players))
        elif not (rows := holding(table.steps[step], facts, seats)):
            asked = {fact for fact in facts if fact.kind not in OPTIONAL or dice.random() < 0.7}
            if step in table.notes:  # Reached by an empty move, so the situation is known already.
                asked = {fact for fact in asked if fact.kind in OPTIONAL}
            rows = _rows(game, position, table, seats, dice)
            table.steps[step] += (Case(in_letters(asked, seats), rows),)
        row = dice.choice(rows)
        action = say.renamed(row.do, dict(enumerate(seats)))
        step, seats = row.next, [seats[letter] for letter in row.letters] or seats
        if action:
            return action, (step, seats)
    return dice.choice(default_actions(game, position)), (None, None)


def _rows(game, position, table, seats, dice):
    weights = [dice.randint(1, 4) for _ in range(dice.randint(1, 3))]
    rows = []
    for weight in weights:
        action = dice.choice(game.actions(position)) if dice.random() < 0.8 else ()
        gone = action[0].seat if action and action[0].kind == say.EXECUTE else None
        kept = [
            letter
            for letter, seat in enumerate(seats)
            if (seat in position.living and seat != gone) or dice.random() < 0.5
        ]
        letters = tuple(dice.sample(kept, len(kept))) if dice.random() < 0.5 else ()
        step = len(table.steps) + 1 if dice.random() < 0.95 else None
        if step:
            table.steps[step] = ()
            if not action:
                table.notes[step] = "after an empty move"
        rows.append(
            Choice(Fraction(weight, sum(weights)), in_letters(action, seats), letters, step)
        )
    return tuple(rows)


class BruteForce:
    """Every deal, every lettering and every history, with no symmetry and no pruning."""

    def __init__(self, config, tables):
        self.game, self.tables = Mansion(config), tables
        self.players = len(cards(config))
        self.draws = cache(self._draws)
        self.play = cache(self.game.play)

    def _draws(self, side, places, observed, known):
        """For each move (empty for silence): its chance, and the places in the table after it."""
        table, found = self.tables[side], defaultdict(lambda: defaultdict(Fraction))

        def read(rows, seats, chance):
            if not rows:
                found[()][None, None] += chance
            for row in rows:
                new = tuple(seats[letter] for letter in row.letters) or seats
                if row.do:
                    move = say.renamed(row.do, dict(enumerate(seats)))
                    found[move][(row.next, new) if row.next else (None, None)] += (
                        chance * row.chance
                    )
                else:
                    rows_next = holding(table.steps.get(row.next, ()), observed + known, new)
                    read(rows_next, new, chance * row.chance)

        if places == START:
            fits = openings(table, observed, self.players) or [((), None)]
            for rows, seats in fits:
                read(rows, seats, Fraction(1, len(fits)))
        else:
            for (step, seats), chance in places:
                rows = holding(table.steps[step], observed + known, seats) if step else ()
                read(rows, seats, chance)
        return [
            (move, total, frozenset((place, part / total) for place, part in parts.items()))
            for move, parts in found.items()
            for total in [sum(parts.values())]
        ]

    def value(self, side, *, responds, first=lambda action: True):
        """What a side wins: by its table or, if it responds, by its best play."""
        sides = len(self.tables)
        root = (self.game.start(), (START,) * sides, ((),) * sides)
        return self._total([(root, Fraction(1), ())], side, responds, first)

    def _total(self, pending, side, responds, first):
        won, infosets = Fraction(0), defaultdict(list)
        while pending:
            node, reach, view = pending.pop()
            position, places, observed = node
            mover = self.game.mover(position)
            if mover == END:
                won += reach * self.game.payoffs(position)[side]
            elif mover == side and responds:
                infosets[view].append((node, reach))
            elif mover == CHANCE:
                actions = self.game.actions(position)
                for action in actions:
                    pending.append(self._step(node, action, reach / len(actions), view, side))
            else:
                known = self.game.known(position, mover)
                for move, chance, after in self.draws(mover, places[mover], observed[mover], known):
                    legal = move in self.game.actions(position)
                    if not legal and mover == VILLAGE and len(places) == 2:
                        won += reach * chance * (side != VILLAGE)
                        continue
                    assert legal or not move
                    moved = (position, _put(places, mover, after), _put(observed, mover, ()))
                    actions = [move] if move else default_actions(self.game, position)
                    share = reach * chance / len(actions)
                    pending += [self._step(moved, action, share, view, side) for action in actions]
        for nodes in infosets.values():
            won += max(
                self._total(
                    [self._step(node, action, reach, (), side) for node, reach in nodes],
                    *(side, responds, lambda action: True),
                )
                for action in filter(first, self.game.actions(nodes[0][0][0]))
            )
        return won

    def _step(self, node, action, reach, view, side):
        position, places, observed = node
        after, seen = self.play(position, action)
        observed = tuple(old + new for old, new in zip(observed, seen, strict=True))
        return (after, places, observed), reach, (*view, seen[side]) if seen[side] else view


def _put(items, index, item):
    return (*items[:index], item, *items[index + 1 :])
