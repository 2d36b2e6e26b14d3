"""A game of the Mansion told in words, move by move."""

from mansion_decks import MORE, deck
from werewolf_models.game import CHANCE, END
from werewolf_models.mansion.cards import CARDS
from werewolf_models.mansion.facts import IS, ROLES, Fact, from_text, to_text
from werewolf_models.mansion.game import Mansion

FULL = "VVVSMKWWF"
"""A, B and C are Villagers; D the Seer; E the Medium; F the Knight; G, H Werewolves; I the Fox."""


class Story:
    """Seats are dealt in the order of the initials. Steps with nothing to choose pass unasked.

    O is a card of the designer's own.
    """

    def __init__(self, initials=FULL, *moves, **rules):
        self.game = Mansion(deck(initials, **rules))
        self.position = self.game.start()
        self.log = []
        roles = {role[0]: role for role in ROLES}
        roles |= {initial: CARDS[key].name for key, initial in MORE.items()}
        roles |= zip("O", (card.name for card in self.game.config.cards), strict=False)
        self._play(tuple(Fact(IS, seat, word=roles[one]) for seat, one in enumerate(initials)))
        self.then(*moves)

    def then(self, *moves):
        """Make these moves. `seen` then tells what the last one let each side observe."""
        for move in moves:
            assert from_text(move) in self.game.actions(self.position), move
            self._play(from_text(move))
        return self

    def _play(self, action):
        self.seen = {side: [] for side in self.game.players}
        while True:
            mover = self.mover
            self.position, seen = self.game.play(self.position, action)
            self.log.append((mover, to_text(action), [to_text(facts) for facts in seen]))
            for side, facts in zip(self.game.players, seen, strict=True):
                self.seen[side] += filter(None, to_text(facts).split("; "))
            if self.mover != "chance" or self.game.actions(self.position) != [()]:
                return
            action = ()

    @property
    def mover(self):
        side = self.game.mover(self.position)
        return {CHANCE: "chance", END: "nobody"}.get(side) or self.game.players[side]

    @property
    def options(self):
        return {to_text(action) for action in self.game.actions(self.position)}

    @property
    def living(self):
        return "".join("ABCDEFGHI"[seat] for seat in self.position.living)

    @property
    def winner(self):
        if self.mover != "nobody":
            return None
        payoffs = self.game.payoffs(self.position)
        assert sorted(payoffs) == [0] * (len(payoffs) - 1) + [1]
        return self.game.players[payoffs.index(1)]
