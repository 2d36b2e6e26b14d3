"""A real game of the Mansion as the Village sees it, moved on by what a person enters."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from msgspec.structs import replace as with_keys

from werewolf_models.config import MansionConfig
from werewolf_models.errors import InputError
from werewolf_models.game import CHANCE
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.deck import cards, claimable, medium_answers
from werewolf_models.mansion.facts import (
    FOX,
    KNIGHT,
    MEDIUM,
    NOBODY,
    NOT_WEREWOLF,
    SEER,
    VILLAGER,
    WEREWOLF,
    Fact,
    Facts,
)
from werewolf_models.mansion.game import Mansion
from werewolf_models.mansion.position import Phase, Position
from werewolf_solver.cli.mansion_entries import NONE, WINS, Names, Token, listed
from werewolf_solver.cli.mansion_worlds import (
    Worlds,
    after_claims,
    after_words,
    outcomes,
    possible_roles,
)

WINNERS = ("Village", WEREWOLF, FOX)
VERDICTS = ("the Village wins", "the Werewolves win", "the Fox wins")


@dataclass(frozen=True)
class Scene:
    """The worlds in which the game goes on, and those in which the last event ended it.

    `move` is the Village's last move, and `observed` what it has observed since the last entry.
    """

    worlds: Worlds = ()
    ended: Worlds = ()
    day: int = 0
    move: Facts = ()
    observed: Facts = ()

    @property
    def phase(self) -> Phase:
        """What is to be entered next. ATTACK stands for the deaths at dawn."""
        if not self.worlds:
            return Phase.END if self.ended else Phase.CLAIM
        phase = self.position.phase
        return phase if phase in (Phase.EXECUTE, Phase.ORDER, Phase.ATTACK) else Phase.REPORT

    @property
    def position(self) -> Position:
        """One of the positions, for what they all share: the living, the claims, the orders."""
        return self.worlds[0].position

    def claiming(self, *roles: str) -> list[int]:
        """The living players who claim one of these roles."""
        return [seat for seat, claim in enumerate(self.position.claims) if claim in roles]


class Clerk:
    """Checks each entry against the rules, and says why if it cannot have happened."""

    def __init__(self, config: MansionConfig, names: Names) -> None:
        self.game = Mansion(with_keys(config, analysis="three_sided"))
        self.names = names
        self._config = config

    def enter(self, scene: Scene, tokens: Sequence[Token]) -> Scene:
        """The scene after an entry."""
        scene = replace(scene, move=(), observed=())
        if WINS in tokens:
            return self._ending(scene, tokens)
        readers = {
            Phase.CLAIM: self._claims,
            Phase.EXECUTE: self._execution,
            Phase.ORDER: self._orders,
            Phase.ATTACK: self._dawn,
            Phase.REPORT: self._reports,
        }
        return readers[scene.phase](scene, tokens)

    def example(self, scene: Scene) -> str:
        """An entry of the right form."""
        names, reveal = self.names, self._config.reveal_roles
        if scene.phase == Phase.CLAIM:
            named = f" names {names[-1]}" * self._config.first_night_look
            roles = claimable(self._config)[1:] or (VILLAGER,)
            claims = (f"{names[seat]} {role}" for seat, role in enumerate(roles))
            return ", ".join(claim + named * claim.endswith(SEER) for claim in claims)
        first, second, *_ = scene.position.living
        victim = names[first] + f" {VILLAGER}" * reveal
        if scene.phase == Phase.EXECUTE:
            return f"execute {victim}"
        if scene.phase == Phase.ORDER:
            return names.tell(self.game.actions(scene.position)[0])
        if scene.phase == Phase.ATTACK:
            other = names[second] + f" {FOX}" * reveal
            return f"{victim} dies, or: {victim} and {other} die, or: nobody"
        speakers = scene.claiming(SEER, MEDIUM)
        return ", ".join(f"{names[seat]} says {self._answers(scene, seat)[0]}" for seat in speakers)

    def _clauses(self, scene: Scene, tokens: Sequence[Token], *shapes: str) -> list[Fact]:
        clauses = self.names.clauses(tokens, shapes, self.example(scene))
        for token in tokens:
            if scene.worlds and isinstance(token, int) and token not in scene.position.living:
                raise InputError(f"{self.names[token]} is already dead.")
        return clauses

    def _claims(self, scene: Scene, tokens: Sequence[Token]) -> Scene:
        config, names = self._config, self.names
        shapes = ("pwp(?!w)", "pw") if config.first_night_look else ("pw",)
        clauses = [] if list(tokens) == [NONE] else self._clauses(scene, tokens, *shapes)
        claims, heard = [VILLAGER] * len(names), []
        for _, seat, named, role in clauses:
            if role not in claimable(config):
                roles = listed(claimable(config), "or")
                raise InputError(f"{names[seat]} cannot claim {role}: the claims are {roles}.")
            if (named != NOBODY) != (role == SEER and config.first_night_look) or named == seat:
                raise InputError("Each claimed Seer, and nobody else, names another player.")
            claims[seat] = role
            heard += [Fact(say.NAMES, seat, named)] * (named != NOBODY)
        for role in Counter(cards(config)) - Counter(claims):
            if role == VILLAGER:
                liars = config.werewolves + config.foxes
                raise InputError(f"That is too many claims: at most {liars} can be false.")
            if role not in (WEREWOLF, FOX):
                raise InputError(f"Somebody must claim {role}, since the true {role} does.")
        heard += [Fact(say.CLAIMS, seat, word=role) for seat, role in enumerate(claims)]
        observed = tuple(sorted(heard))
        if not (worlds := after_claims(self.game, observed)):
            raise InputError(
                "That cannot be: the true Seer names the holder of a village role, "
                "and no deal lets any claimed Seer do so."
            )
        return Scene(worlds, day=1, observed=observed)

    def _victims(self, scene: Scene, tokens: Sequence[Token]) -> tuple[list[int], list[Fact]]:
        """Those who die, and their roles if these are shown."""
        if not self._config.reveal_roles:
            return [clause.seat for clause in self._clauses(scene, tokens, "p")], []
        shown = [clause._replace(kind=say.IS) for clause in self._clauses(scene, tokens, "pw")]
        for _, seat, _, role in shown:
            if role not in (roles := possible_roles(scene.worlds, seat)):
                raise InputError(
                    f"{self.names[seat]} cannot be {role}: by all that was entered, "
                    f"{self.names[seat]} is {listed(roles, 'or')}."
                )
        return [fact.seat for fact in shown], shown

    def _execution(self, scene: Scene, tokens: Sequence[Token]) -> Scene:
        victims, shown = self._victims(scene, tokens)
        if len(victims) > 1:
            raise InputError("One player is executed each day.")
        move = (Fact(say.EXECUTE, victims[0]),)
        observed = tuple(sorted((*move, *shown)))
        worlds = outcomes(self.game, scene.worlds, move)[observed]
        scene = self._end_check(replace(scene, move=move, observed=observed), worlds)
        if scene.worlds and self.game.mover(scene.position) == CHANCE:
            return replace(scene, worlds=outcomes(self.game, scene.worlds, ())[()])
        return scene

    def _orders(self, scene: Scene, tokens: Sequence[Token]) -> Scene:
        names, position = self.names, scene.position
        clauses, sent = self._clauses(scene, tokens, "pp"), scene.claiming(SEER, KNIGHT)
        if sorted(clause.seat for clause in clauses) != sent:
            raise InputError(f"Enter one order each for {names.all(sent)}: {self.example(scene)}")
        kinds = {SEER: say.LOOKS, KNIGHT: say.GUARDS}
        move = tuple(sorted(c._replace(kind=kinds[position.claims[c.seat]]) for c in clauses))
        for order in move:
            if order.seat == order.other:
                raise InputError(f"The target of {names[order.seat]} must be another player.")
            if order in position.memory:
                raise InputError(
                    f"{names.tell([order])} was last night's order, and may not repeat."
                )
        return Scene(outcomes(self.game, scene.worlds, move)[()], (), scene.day, move)

    def _dawn(self, scene: Scene, tokens: Sequence[Token]) -> Scene:
        victims, shown = ([], []) if list(tokens) == [NONE] else self._victims(scene, tokens)
        if len(victims) > 2:
            raise InputError("At most two die in a night: one attacked, and the Fox by a look.")
        orders = scene.position.pending if self._config.talk == "open" else ()
        observed = tuple(sorted((say.deaths(victims), *shown, *orders)))
        dawns = outcomes(self.game, scene.worlds)
        if observed not in dawns:
            raise InputError(self._why_not(scene, victims, dawns))
        scene = self._end_check(replace(scene, observed=observed), dawns[observed])
        if scene.worlds and not scene.claiming(SEER, MEDIUM):
            return replace(
                scene, worlds=after_words(self.game, scene.worlds, ()), day=scene.day + 1
            )
        return scene

    def _why_not(self, scene: Scene, victims: list[int], dawns: dict[Facts, Worlds]) -> str:
        if not victims:
            cause = "no true guard and no Fox can have stopped the attack, or the Fox was looked at"
        elif len(victims) == 2:
            cause = "of two who die, one is the Fox and the true Seer's target, and one is attacked"
        else:
            cause = (
                "the attack spares the Werewolves, the Fox and the true Knight's target, "
                "and the true Seer's look kills only the Fox"
            )
        orders = scene.position.pending
        possible = sorted(self.names.tell(f for f in seen if f not in orders) for seen in dawns)
        return f"That cannot be: {cause}. What can happen: {' / '.join(possible)}."

    def _answers(self, scene: Scene, seat: int) -> tuple[str, ...]:
        seer = scene.position.claims[seat] == SEER
        return (NOT_WEREWOLF, WEREWOLF) if seer else medium_answers(self._config)

    def _reports(self, scene: Scene, tokens: Sequence[Token]) -> Scene:
        names = self.names
        clauses, speakers = self._clauses(scene, tokens, "pw"), scene.claiming(SEER, MEDIUM)
        if sorted(clause.seat for clause in clauses) != speakers:
            raise InputError(
                f"Enter one report each for {names.all(speakers)}: {self.example(scene)}"
            )
        for _, seat, _, word in clauses:
            if word not in (answers := self._answers(scene, seat)):
                raise InputError(f"{names[seat]} can say {listed(answers, 'or')}.")
        heard = tuple(sorted(clause._replace(kind=say.SAYS) for clause in clauses))
        if not (worlds := after_words(self.game, scene.worlds, heard)):
            raise InputError(
                "That cannot be: the true Seer and the true Medium tell the truth, "
                "and no deal that is still possible fits these reports."
            )
        return Scene(worlds, (), scene.day + 1, observed=heard)

    def _end_check(self, scene: Scene, worlds: Worlds) -> Scene:
        going = tuple(world for world in worlds if world.position.phase != Phase.END)
        ended = tuple(world for world in worlds if world.position.phase == Phase.END)
        return replace(scene, worlds=going, ended=ended)

    def verdicts(self, worlds: Worlds) -> list[str]:
        """The ways in which these worlds have ended."""
        winners = {self.game.winner(world.position.roles) for world in worlds}
        return [verdict for side, verdict in enumerate(VERDICTS) if side in winners]

    def _ending(self, scene: Scene, tokens: Sequence[Token]) -> Scene:
        if len(tokens) != 2 or tokens[0] not in WINNERS:
            raise InputError(f"To end the game, type: {listed(VERDICTS, 'or')}")
        side = WINNERS.index(tokens[0])
        ended = tuple(w for w in scene.ended if self.game.winner(w.position.roles) == side)
        if not ended:
            others = listed(["the game goes on", *self.verdicts(scene.ended)], "or")
            raise InputError(f"That cannot be: by all that was entered, {others}.")
        return Scene((), ended, scene.day)
