"""A real game of the Mansion, moved on by what a person enters."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from werewolf_models.config import MansionConfig
from werewolf_models.errors import InputError
from werewolf_models.mansion import facts as say
from werewolf_models.mansion import talk
from werewolf_models.mansion.cards import CLAIM_KEYS
from werewolf_models.mansion.facts import FOX, NOBODY, VILLAGER, WEREWOLF, Fact, Facts
from werewolf_models.mansion.game import Mansion
from werewolf_models.mansion.position import Phase
from werewolf_models.mansion.rules import Rules
from werewolf_solver.table.mansion.names import (
    EVERYONE,
    NONE,
    SHORTLIST,
    WINS,
    Names,
    Token,
    listed,
)
from werewolf_solver.table.mansion.worlds import (
    PublicState,
    Worlds,
    after_claims,
    after_move,
    after_night,
    after_words,
    first_claims,
    possible_roles,
)

WINNERS = ("Village", WEREWOLF, FOX)
VERDICTS = ("the Village wins", "the Werewolves win", "the Fox wins")


def check_followable(config: MansionConfig) -> None:
    """Refuse the rules whose events have no entries."""
    if config.talk == "none":
        raise InputError("with talk = none nobody has a choice, so there is nothing to advise")
    rules = Rules(config)
    keys = [CLAIM_KEYS[role] for role in rules.late]
    keys += ["vote"] * rules.counted + ["opening_night"] * rules.opening
    if keys:
        settings = listed(f"{key} = {getattr(config, key)}" for key in keys)
        raise InputError(
            f"advise cannot follow a game with {settings}: "
            "it has no entries for late claims, a counted vote or a night before the claims"
        )


def tokens_of(move: Facts) -> list[Token]:
    """An entry that gives one of the Village's moves."""
    shortlisted = [
        fact for fact in move if fact.kind in (say.SHORTLISTED, say.EVERYONE_SHORTLISTED)
    ]
    rest = [
        seat for f in move if f not in shortlisted for seat in (f.seat, f.other) if seat != NOBODY
    ]
    if not shortlisted:
        return [*rest] or [NONE]
    return [*rest, SHORTLIST, *(EVERYONE if f.seat == NOBODY else f.seat for f in shortlisted)]


class EntryReader:
    """Checks each entry against the rules, and says why if it cannot have happened."""

    def __init__(self, config: MansionConfig, players: str) -> None:
        check_followable(config)
        self.game = Mansion(config)
        self._config, self._rules = config, self.game.rules
        self._winner = Rules(replace(config, analysis="three_sided")).winner
        self._shortlists = self._rules.holder.get(say.GUARDS) in self._rules.never
        words = [*self._rules.deck, *[SHORTLIST, EVERYONE] * self._shortlists]
        self.names = Names(players, len(self._rules.deck), words)

    def enter(self, state: PublicState, tokens: Sequence[Token]) -> PublicState:
        """The state after an entry."""
        if WINS in tokens:
            return self._ending(state, tokens)
        readers = {
            Phase.CLAIM: self._claims,
            Phase.ORDER: self._orders,
            Phase.ATTACK: self._dawn,
            Phase.REPORT: self._reports,
        }
        return readers.get(state.phase, self._killing)(state, tokens)

    def example(self, state: PublicState) -> str:
        """An entry of the right form."""
        names, rules, reveal = self.names, self._rules, self._config.reveal_roles
        if state.phase == Phase.CLAIM:
            roles = [role for role in first_claims(self.game) if role != VILLAGER] or [VILLAGER]
            return ", ".join(self._claim_example(seat, roles) for seat in range(len(roles)))
        if state.phase == Phase.ORDER:
            return names.tell(self.game.actions(state.position)[0])
        if state.phase == Phase.REPORT:
            claims = state.position.claims
            return ", ".join(
                f"{names[seat]} says {talk.findings(rules, claims[seat])[0]}"
                for seat in talk.reporters(rules, state.position)
            )
        first, *others = state.position.living
        victim = names[first] + f" {VILLAGER}" * reveal
        if state.phase == Phase.ATTACK:
            other = names[others[0]] + f" {min(rules.frail, default=VILLAGER)}" * reveal
            return f"{victim} dies, or: {victim} and {other} die, or: nobody"
        return f"{'execute' if state.phase == Phase.EXECUTE else 'shoot'} {victim}"

    def _claim_example(self, seat: int, roles: list[str]) -> str:
        names, role = self.names, roles[seat]
        if self._link(role) == say.VOUCHES:
            partner = next(at for at, one in enumerate(roles) if one == role and at != seat)
            return f"{names[seat]} {role} vouches for {names[partner]}"
        return f"{names[seat]} {role}" + f" names {names[-1]}" * bool(self._link(role))

    def _link(self, role: str) -> str | None:
        """The kind of fact by which a claimant of a role names another player, if they do."""
        card = self._rules.cards[role]
        if card.night == say.LOOKS and self._config.first_night_look:
            return say.NAMES
        return say.VOUCHES if card.in_pairs else None

    def _clauses(self, state: PublicState, tokens: Sequence[Token], *shapes: str) -> list[Fact]:
        clauses = self.names.clauses(tokens, shapes, self.example(state))
        for token in tokens:
            if state.worlds and isinstance(token, int) and token not in state.position.living:
                raise InputError(f"{self.names[token]} is already dead.")
        return clauses

    def _claims(self, state: PublicState, tokens: Sequence[Token]) -> PublicState:
        rules, names = self._rules, self.names
        linked = {role: link for role in rules.claimable if (link := self._link(role))}
        shapes = ("pwp(?!w)", "pw") if linked else ("pw",)
        clauses = [] if list(tokens) == [NONE] else self._clauses(state, tokens, *shapes)
        claims, heard = [VILLAGER] * len(names), []
        for _, seat, named, role in clauses:
            if role not in rules.claimable:
                roles = listed(rules.claimable, "or")
                raise InputError(f"{names[seat]} cannot claim {role}: the claims are {roles}.")
            if (named != NOBODY) != (role in linked) or named == seat:
                roles = listed(linked, "or")
                raise InputError(f"Each claimed {roles}, and nobody else, names another player.")
            claims[seat] = role
            heard += [Fact(linked[role], seat, named)] if role in linked else []
        honest = first_claims(self.game)
        for role in Counter(honest) - Counter(claims):
            if role == VILLAGER:
                liars = len(claims) - len(honest)
                raise InputError(f"That is too many claims: at most {liars} can be false.")
            who = "Somebody else" if role in claims else "Somebody"
            raise InputError(f"{who} must claim {role}, since the true {role} does.")
        heard += [Fact(say.CLAIMS, seat, word=role) for seat, role in enumerate(claims)]
        observed = tuple(sorted(heard))
        if not (worlds := after_claims(self.game, observed)):
            causes = {
                say.NAMES: "the true {} names the holder of a village role",
                say.VOUCHES: "each {}, true or false, vouches for a partner who vouches back",
            }
            cause = listed(causes[link].format(role) for role, link in linked.items())
            raise InputError(f"That cannot be: {cause}, and no deal lets the claimants do so.")
        return state.then(self.game, worlds, observed=observed)

    def _victims(self, state: PublicState, tokens: Sequence[Token]) -> list[Fact]:
        """Those who die, each with the role that they show, if any."""
        shapes = ("pw",) if self._config.reveal_roles else ("pw", "p")[not self._rules.armed :]
        victims = self._clauses(state, tokens, *shapes)
        for _, seat, _, role in victims:
            if role and role not in (roles := possible_roles(self.game, state.worlds, seat)):
                raise InputError(
                    f"{self.names[seat]} cannot be {role}: by all that was entered, "
                    f"{self.names[seat]} is {listed(roles, 'or')}."
                )
        return victims

    def _killing(self, state: PublicState, tokens: Sequence[Token]) -> PublicState:
        """An execution or a shot."""
        moves = {move[0].seat: move for move in self.game.actions(state.position)}
        victims = [] if list(tokens) == [NONE] and NOBODY in moves else self._victims(state, tokens)
        if len(victims) > 1:
            how = "executed each day" if state.phase == Phase.EXECUTE else "shot"
            raise InputError(f"One player is {how}.")
        move = moves[victims[0].seat if victims else NOBODY]
        outcomes = after_move(self.game, state.worlds, move)
        if (observed := _matching(outcomes, victims)) is None:
            raise self._impossible("a card is shown only as the rules say", outcomes)
        return state.then(self.game, outcomes[observed], move, observed)

    def _orders(self, state: PublicState, tokens: Sequence[Token]) -> PublicState:
        names, position, powers = self.names, state.position, self._rules.night
        cut = tokens.index(SHORTLIST) if SHORTLIST in tokens else len(tokens)
        sent = [seat for seat, claim in enumerate(position.claims) if claim in powers]
        clauses = self._clauses(state, tokens[:cut], "pp") if sent or cut else []
        if sorted(clause.seat for clause in clauses) != sent:
            wanted = f"one order each for {names.all(sent)}" if sent else "only the shortlist"
            raise InputError(f"Enter {wanted}: {self.example(state)}")
        orders = [clause._replace(kind=powers[position.claims[clause.seat]]) for clause in clauses]
        for order in orders:
            if order.seat == order.other:
                raise InputError(f"The target of {names[order.seat]} must be another player.")
            if order in position.memory:
                raise InputError(
                    f"{names.tell([order])} was last night's order, and may not repeat."
                )
        shortlist = [token for token in tokens[cut:] if token != SHORTLIST]
        if shortlist == [EVERYONE]:
            orders.append(Fact(say.EVERYONE_SHORTLISTED))
        elif shortlist:
            orders += [
                c._replace(kind=say.SHORTLISTED) for c in self._clauses(state, shortlist, "p")
            ]
        if (move := tuple(sorted(orders))) not in self.game.actions(position):
            raise InputError(
                f"End with a shortlist of one player, two or everyone: {self.example(state)}"
            )
        return state.then(self.game, after_move(self.game, state.worlds, move)[()], move)

    def _dawn(self, state: PublicState, tokens: Sequence[Token]) -> PublicState:
        victims = [] if list(tokens) == [NONE] else self._victims(state, tokens)
        if len(victims) > 2:
            raise InputError("At most two die in a night: one attacked, and one by a look.")
        dawns = after_night(self.game, state.worlds)
        if (observed := _matching(dawns, victims)) is None:
            raise self._impossible(self._night_rule(len(victims)), dawns)
        return state.then(self.game, dawns[observed], observed=observed)

    def _night_rule(self, deaths: int) -> str:
        """What must hold of a night with so many deaths, in words."""
        rules = self._rules
        seer, knight = map(rules.holder.get, (say.LOOKS, say.GUARDS))
        frail = (
            listed([f"the {role}" for role in sorted(rules.frail)], "or")
            if seer and rules.frail
            else ""
        )
        if deaths == 2:
            both = (
                f"of two who die, one is {frail} and the true {seer}'s target, and one is attacked"
            )
            return both if frail else "only the attack kills at night"
        tough = (role for role in dict.fromkeys(rules.deck) if rules.cards[role].survives_attack)
        spared = ["the Werewolves", *(f"the {role}" for role in tough)]
        spared += [f"the true {knight}'s target"] * bool(knight)
        look = f", and the true {seer}'s look kills {frail} and nobody else" * bool(frail)
        return f"the attack spares only {listed(spared)}{look}"

    def _impossible(self, cause: str, outcomes: Mapping[Facts, Worlds]) -> InputError:
        told = (*say.DEATHS, say.NOBODY_DIES, say.IS)
        possible = sorted(self.names.tell(f for f in seen if f.kind in told) for seen in outcomes)
        return InputError(f"That cannot be: {cause}. What can happen: {' / '.join(possible)}.")

    def _reports(self, state: PublicState, tokens: Sequence[Token]) -> PublicState:
        names, rules = self.names, self._rules
        clauses, speakers = (
            self._clauses(state, tokens, "pw"),
            talk.reporters(rules, state.position),
        )
        if sorted(clause.seat for clause in clauses) != speakers:
            raise InputError(
                f"Enter one report each for {names.all(speakers)}: {self.example(state)}"
            )
        for _, seat, _, word in clauses:
            if word not in (answers := talk.findings(rules, state.position.claims[seat])):
                raise InputError(f"{names[seat]} can say {listed(answers, 'or')}.")
        heard = tuple(sorted(clause._replace(kind=say.SAYS) for clause in clauses))
        if not (worlds := after_words(self.game, state.worlds, heard)):
            honest = listed(f"the true {role}" for role in rules.report)
            raise InputError(
                f"That cannot be: {honest} cannot lie, "
                "and no deal that is still possible fits these reports."
            )
        return state.then(self.game, worlds, observed=heard)

    def verdicts(self, worlds: Worlds) -> list[str]:
        """The ways in which these worlds have ended."""
        winners = {self._winner(world.position.roles) for world in worlds}
        return [verdict for side, verdict in enumerate(VERDICTS) if side in winners]

    def _ending(self, state: PublicState, tokens: Sequence[Token]) -> PublicState:
        if len(tokens) != 2 or tokens[0] not in WINNERS:
            raise InputError(f"To end the game, type: {listed(VERDICTS, 'or')}")
        side = WINNERS.index(tokens[0])
        ended = tuple(world for world in state.ended if self._winner(world.position.roles) == side)
        if not ended:
            others = listed(["the game goes on", *self.verdicts(state.ended)], "or")
            raise InputError(f"That cannot be: by all that was entered, {others}.")
        return state.then(self.game, ended)


def _matching(outcomes: Mapping[Facts, Worlds], victims: list[Fact]) -> Facts | None:
    """The observation in which these players die, and show these roles."""
    entered = {victim.seat: victim.word for victim in victims}
    for seen in outcomes:
        dead = {
            seat: ""
            for f in seen
            if f.kind in say.DEATHS
            for seat in (f.seat, f.other)
            if seat != NOBODY
        }
        if entered == dead | {fact.seat: fact.word for fact in seen if fact.kind == say.IS}:
            return seen
    return None
