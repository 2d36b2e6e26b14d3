"""Games of the Duel, in the page's views."""

from collections.abc import Sequence
from functools import lru_cache

from werewolf_models.config import DuelConfig
from werewolf_models.duel import HAND, ROLES, open_scores
from werewolf_solver.formats.duel_histories import Histories
from werewolf_solver.table.dice import Dice
from werewolf_solver.table.duel import Guide, Match, other_roles
from werewolf_solver.table.duel_practice import PlayedMatch, Sparring
from werewolf_solver.table.duel_record import AdvisedMatch, ending
from werewolf_solver.web import words
from werewolf_solver.web.games import Game, Picks, Sitting, Source
from werewolf_solver.web.views import Ask, Board, Choice, Counsel, Move, Player, Review

_histories = lru_cache(maxsize=4)(Histories)
_UNNAMED = ("me", "them")


@lru_cache(maxsize=4)
def _guide(config: DuelConfig, source: Source) -> Guide:
    return Guide.read(config, source.folder)


def _choice(label: str, names: Sequence[str]) -> Choice:
    return Choice(label, [name.title() for name in names])


class _Duel(Sitting):
    def __init__(self, game: Game, source: Source | None) -> None:
        super().__init__(game, source)
        assert isinstance(game.config, DuelConfig)
        self.config, self.histories = game.config, _histories(game.config)

    @property
    def guide(self) -> Guide:
        assert self.source is not None
        return _guide(self.config, self.source)

    def _board(
        self, match: Match, role: str | None, asks: list[Ask], log: list[str], news: Sequence[str]
    ) -> Board:
        config, at = self.config, match.history
        standing = [("Score, yours first", "{}-{}".format(*match.score))]
        standing *= config.objective == "match"
        if match.over:
            heading = f"The {config.objective} is over"
            return Board(heading, [], log, standing=standing, news=news, over=True)
        standing += [
            ("Day", f"{self.histories.day[at]} of {config.days}"),
            ("Footprints", f"{self.histories.footprints[at]} of {config.footprints}"),
        ]
        you = f"Your role: {role.title()}." if role else ""
        return Board(f"Round {match.round}", asks, log, you, standing, news)

    def _counsel(self, match: Match, role: str, fixed: int) -> Counsel:
        """`fixed` is how many choices of the ask follow that of the user's own card."""
        own, other = self.game.names
        fields = self.guide.report(match, role, _UNNAMED)
        known = fields["exact"]
        moves = {
            move["move"]: Move(
                move["move"].title(), move["chance"], move["value"] if known else None
            )
            for move in fields["moves"]
        }
        dice = Dice(self.game.seed).at(match.round, match.history)
        drawn = self.guide.advice(match.score, role, match.history).draw(dice)
        players = [
            Player(name, [(card, chance, card.lower()) for card, chance in cards.items()])
            for name, cards in zip((own, other), fields["cards"].values(), strict=True)
        ]
        return Counsel(
            goal=f"You win the {self.config.objective}",
            value=fields["value"] if known else None,
            exact=True,
            basis="Perfect play",
            model=[
                "The odds and the chances assume that both of you play perfectly from here on, "
                "and that the other player has so far.",
                *words.assumptions(self.config),
            ],
            notes=["They have left perfect play, so their cards give no odds."] * (not known),
            players=players if known else [],
            moves=sorted(moves.values(), key=lambda move: -move.chance),
            drawn=moves[drawn],
            fill=(0, [HAND[role].index(drawn), *[None] * fixed]),
        )


class AtTheTable(_Duel):
    """Each step is an entry, as it would be typed."""

    def __init__(self, game: Game, source: Source | None) -> None:
        super().__init__(game, source)
        self._state, self._log = AdvisedMatch(Match()), list[str]()
        for entry in game.steps:
            before, self._state = self._state, self._state.enter(self.histories, _UNNAMED, entry)
            self._log.append(". ".join([self._told(before, entry), " ".join(self._state.news)]))
        self._log = [line.removesuffix(". ") for line in self._log]

    def _told(self, before: AdvisedMatch, entry: str) -> str:
        if entry in ROLES:
            whose = "Their" if before.role else f"Round {before.match.round}. Your"
            return f"{whose} role: {entry.title()}"
        if before.role is None:
            return entry.capitalize()
        return "Your {} meets their {}".format(*entry.title().split())

    def _asks(self) -> list[Ask]:
        state = self._state
        if state.role is None:
            scores = ["{}-{}".format(*score) for score in open_scores(self.config)]
            role = Ask("Which role did you draw?", [_choice("Your role", ROLES)], instant=True)
            score = Ask("Start from another score", [Choice("Yours first", scores)], aside=True)
            return [role, *[score] * (len(scores) > 1)]
        if state.last_cards is not None:
            return [Ask("Which role do they show?", [_choice("Their role", ROLES)], instant=True)]
        theirs = dict.fromkeys(c for one in other_roles(self.config, state.role) for c in HAND[one])
        cards = [_choice("Your card", HAND[state.role]), _choice("Their card", list(theirs))]
        return [Ask("Which cards were shown?", cards, secret=True)]

    def board(self) -> Board:
        state = self._state
        return self._board(state.match, state.role, self._asks(), self._log, state.news)

    def step(self, ask: int, picks: Picks) -> str:
        asked = self._asks()[ask]
        picked = [choice.options[pick] for choice, pick in zip(asked.choices, picks, strict=True)]
        entry = " ".join(["score"] * asked.aside + picked).lower()
        self._state.enter(self.histories, _UNNAMED, entry)
        return entry

    def counsel(self) -> Counsel | None:
        state = self._state
        if state.role is None or state.last_cards is not None:
            return None
        return self._counsel(state.match, state.role, 1)


class ForPractice(_Duel):
    """Each step is the user's card."""

    def __init__(self, game: Game, source: Source | None) -> None:
        super().__init__(game, source)
        self._sparring = Sparring(self.guide, Dice(game.seed))
        self._state, self._log, self._news = PlayedMatch(Match()), list[str](), list[str]()
        for card in game.steps:
            self._state = self._sparring.play(self._state, card)
            _, roles, cards, _, outcome = self._state.choices[-1]
            self._news = [f"Your {cards[0].title()} meets their {cards[1].title()}."]
            if outcome is not None:
                self._news.append(f"Their role: {roles[1].title()}.")
                self._news += ending(self._state.match, self.config, outcome)
            self._log.append(" ".join(self._news))
        self._role = self._sparring.roles(self._state.match)[0]

    def board(self) -> Board:
        hint = (
            "Attack beats Torch, and Shield beats Attack. Otherwise each Torch turns a footprint. "
            "Villagers win once all have turned; the Werewolf, if the days run out."
        )
        ask = Ask("Your card", [_choice("Your card", HAND[self._role])], hint, instant=True)
        return self._board(self._state.match, self._role, [ask], self._log, self._news)

    def step(self, ask: int, picks: Picks) -> str:
        return HAND[self._role][picks[0]]

    def counsel(self) -> Counsel | None:
        match = self._state.match
        return None if match.over else self._counsel(match, self._role, 0)

    def review(self) -> Review:
        return Review(self._sparring.review(self._state), f"the {self.config.objective}")
