"""Read what a person types as an entry, and put an entry in words that read back as it."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from werewolf_models.errors import InputError
from werewolf_models.mansion import facts as say
from werewolf_models.mansion import talk
from werewolf_models.mansion.facts import NOBODY, NOT_WEREWOLF, VILLAGER, WEREWOLF, Fact
from werewolf_solver.table.mansion.names import (
    NONE,
    WINS,
    Cue,
    MisreadError,
    Names,
    Token,
    When,
    listed,
)
from werewolf_solver.table.mansion.record import VERDICTS, WINNERS, Entry, Step
from werewolf_solver.table.mansion.record import WINS as WON
from werewolf_solver.table.mansion.story import Story, of_kind

_SECRETS = (Cue.ATTACK, Cue.LOCKED, Cue.PARTNER)


def entry_of(step: Step, facts: Iterable[Fact]) -> Entry:
    """The entry with these facts, in any order."""
    return Entry(step, tuple(sorted(facts)))


def in_words(names: Names, entry: Entry) -> str:
    """An entry as it could be typed."""
    if entry.step == "over":
        return VERDICTS[WINNERS.index(entry.facts[0].word)]
    if entry.step == "secret" and of_kind(entry.facts, say.IS):
        return "partner " + ", ".join(f"{names[fact.seat]} {fact.word}" for fact in entry.facts)
    if entry.step == "secret":
        own = f"{names[entry.facts[0].seat]} "
        return names.tell(entry.facts).removeprefix(own * (entry.facts[0].kind != say.LOCKED))
    shown = {fact.seat: f" ({fact.word})" for fact in of_kind(entry.facts, say.IS)}
    if entry.step == "dawn":
        dead = [names[f.seat] + shown.get(f.seat, "") for f in of_kind(entry.facts, say.ONE_DIES)]
        return f"{listed(dead or [NONE])} {'die' if len(dead) > 1 else 'dies'}"
    told = names.tell(fact for fact in entry.facts if fact.kind != say.IS)
    return told + "".join(shown.values()) or NONE


def example(story: Story, names: Names) -> str:
    """An entry of the form that the next step takes."""
    rules, (first, *others) = story.rules, story.living
    victim = names[first] + f" {VILLAGER}" * story.config.reveal_roles
    match story.step:
        case "claims":
            roles = [role for role in rules.deck if role in story.coming] or [VILLAGER]
            pairs = zip(story.living, roles, strict=False)
            return ", ".join(claim_example(story, names, seat, role) for seat, role in pairs)
        case "orders":
            return names.tell(story.moves()[0])
        case "reports":
            words = (talk.findings(rules, story.claims[seat])[0] for seat in story.reporters)
            pairs = zip(story.reporters, words, strict=True)
            return ", ".join(f"{names[seat]} says {word}" for seat, word in pairs) or NONE
        case "answer":
            return f"{names[story.pending[-1].seat]} answers {VILLAGER}"
        case "dawn":
            shown = f" {min(rules.frail, default=VILLAGER)}" * story.config.reveal_roles
            return f"{victim} dies, or: {victim} and {names[others[0]]}{shown} die, or: nobody"
    return f"{'shoot' if story.step == 'shoot' else 'execute'} {victim}"


def claim_example(story: Story, names: Names, seat: int, role: str) -> str:
    """A claim with the whole past that comes with it."""
    others, parts = [other for other in story.living if other != seat], [f"{names[seat]} {role}"]
    for at, kind in enumerate(story.past_kinds(role)):
        other = names[others[-1 - at % len(others)]]
        parts.append(kind.format("", other, "".join(talk.findings(story.rules, role)[:1])).strip())
    return " ".join(parts)


class EntryReader:
    """Reads the next entry of a story. `checks` says whether it can come next."""

    def __init__(self, story: Story, names: Names, seat: int | None) -> None:
        self._story, self._rules, self._names, self._seat = story, story.rules, names, seat

    def read(self, tokens: Sequence[Token]) -> Entry:
        """The entry that some tokens stand for."""
        story, step = self._story, self._story.step
        if WINS in tokens:
            if len(tokens) != 2 or tokens[0] not in WINNERS:
                raise InputError(f"To end the game, type: {listed(VERDICTS, 'or')}")
            return Entry("over", (Fact(WON, word=str(tokens[0])),))
        if step == "over" or not tokens:
            raise InputError("The game is over.") if tokens else self._misread()
        if tokens[0] in (Cue.SAW, Cue.FOUND, Cue.GUARDS) or set(_SECRETS) & set(tokens):
            return entry_of("secret", self._secret(tokens))
        if self._is_claim(tokens):
            if implied := story.implied(Entry("claims")):
                self._story = story.after(implied)
            return entry_of("claims", self._claims(tokens))
        if step == "orders" and Cue.SHORTLIST not in tokens:
            step = "dawn" if Cue.DIES in tokens or not story.ordered else step
        elif step in ("reports", "claims") and story.day:
            day = {Cue.EXECUTE, Cue.ACCUSE, Cue.CALL, Cue.CHALLENGE} & set(tokens)
            step = "execute" if day or step == "claims" else step
        readers = {
            "orders": self._orders,
            "dawn": self._dawn,
            "reports": self._reports,
            "answer": self._answer,
            "shoot": self._shoot,
        }
        return entry_of(step, readers.get(step, self._day)(tokens))

    def _misread(self) -> InputError:
        return MisreadError(example(self._story, self._names))

    def _clauses(self, tokens: Sequence[Token], *shapes: str) -> list[Fact]:
        return self._names.clauses(tokens, shapes, example(self._story, self._names))

    def _is_claim(self, tokens: Sequence[Token]) -> bool:
        """A name and a role are a claim, where they cannot be a report or a card that is shown."""
        story, rules = self._story, self._rules
        if Cue.WITHDRAWS in tokens or (story.step == "claims" and not story.day):
            return True
        if {Cue.EXECUTE, Cue.DIES, Cue.CALL} & set(tokens):
            return False
        if story.step == "claims" and (list(tokens) == [NONE] or Cue.PASSES in tokens):
            return True
        plain = [token for token in tokens if isinstance(token, int | str)]
        pairs = [(p, w) for p, w in pairwise(plain) if isinstance(p, int) and isinstance(w, str)]
        if not pairs or story.step == "answer":
            return False
        seat, role = pairs[0]
        if story.step == "reports" and seat in story.reporters:
            return False
        if Cue.CLAIMS in tokens or story.step == "claims":
            return True
        card = rules.cards.get(role)
        if card is None or card.lies or (role == VILLAGER and story.claims[seat] == VILLAGER):
            return False
        return story.step in ("orders", "reports") or not (card.shoots or story.config.reveal_roles)

    def _claims(self, tokens: Sequence[Token]) -> list[Fact]:
        """Each claim is followed by its past: targets with answers, or answers alone."""
        if Cue.WITHDRAWS in tokens:
            return [Fact(say.CLAIMS, t, word=VILLAGER) for t in tokens if isinstance(t, int)]
        story, facts, rest = self._story, list[Fact](), list(tokens)
        left: dict[int, list[str]] = {}
        who, seeing = NOBODY, False
        while rest and rest != [NONE]:
            token, then = rest.pop(0), rest[0] if rest else None
            kinds = left.get(who, [])
            link = kinds[0] if kinds and "{2}" not in kinds[0] else None
            if isinstance(token, Cue):
                seeing = token == Cue.SAW
            elif isinstance(token, When) and facts and facts[-1].kind[-1].isdigit():
                kind = say.numbered(say.unnumbered(facts[-1].kind), token.number)
                facts[-1] = facts[-1]._replace(kind=kind)
            elif isinstance(token, str) and kinds and "{1}" not in kinds[0]:
                facts.append(Fact(kinds.pop(0), who, word=token))
            elif not isinstance(token, int):
                raise self._misread()
            elif then == Cue.PASSES or (token in left and then in (Cue.SAW, Cue.FOUND, Cue.NAMES)):
                who = token
            elif kinds and "{1}" in kinds[0] and not link and _answer(then, seeing):
                facts.append(Fact(kinds.pop(0), who, token, _answer(rest.pop(0), seeing)))
            elif seeing and _answer(then, seeing) and who != NOBODY:
                raise InputError(f"{self._names[who]} has no further look to tell.")
            elif then == Cue.CLAIMS or isinstance(then, str):
                role = rest.pop(0) if isinstance(then, str) else "".join(map(str, rest[1:2]))
                del rest[: 2 * (then == Cue.CLAIMS)]
                who, seeing = token, False
                facts.append(Fact(say.CLAIMS, who, word=str(role) or VILLAGER))
                left[who] = story.past_kinds(str(role)) if role in self._rules.deck else []
            elif link:
                facts.append(Fact(kinds.pop(0), who, token))
            else:
                raise self._misread()
        return facts

    def _victims(self, tokens: Sequence[Token], kind: str) -> list[Fact]:
        """Those who die, and the cards that they show."""
        victims = self._clauses(tokens, "pw", "p")
        shown = [victim._replace(kind=say.IS) for victim in victims if victim.word]
        return [*shown, *(Fact(kind, victim.seat) for victim in victims)]

    def _shoot(self, tokens: Sequence[Token]) -> list[Fact]:
        return self._victims(tokens, say.SHOOT)

    def _dawn(self, tokens: Sequence[Token]) -> list[Fact]:
        return [] if _is_nobody(tokens) else self._victims(tokens, say.ONE_DIES)

    def _day(self, tokens: Sequence[Token]) -> list[Fact]:
        """Clauses in any order: whom the plan names, who dissents and for whom, who is executed."""
        rest, facts = list(tokens), []
        for cue, kind, none in (
            (Cue.CALL, say.CALL, ""),
            (Cue.CHALLENGE, say.CHALLENGE, ""),
            (Cue.ACCUSE, say.ACCUSE, say.ACCUSE_NOBODY),
        ):
            if cue in rest:
                facts.append(self._object(rest, rest.index(cue), kind, none))
        while Cue.DISSENT in rest:
            at = start = rest.index(Cue.DISSENT)
            while start and isinstance(rest[start - 1], int):
                start -= 1
            start += start > 0 and rest[start - 1] == Cue.EXECUTE
            voters = [Fact(say.DISSENTS, seat) for seat in rest[start:at] if isinstance(seat, int)]
            then = rest[at + 1 : at + 3]
            if then and (isinstance(then[0], int) or then[0] == NONE) and Cue.DISSENT not in then:
                facts.append(self._object(rest, at, say.VOTE, say.VOTE_NOBODY))
                at -= 1
            facts += voters
            del rest[start : at + 1]
        if facts and not rest and not of_kind(facts, say.DISSENTS):
            return facts
        return facts + ([Fact(say.SKIP)] if _is_nobody(rest) else self._victims(rest, say.EXECUTE))

    def _object(self, tokens: list[Token], at: int, kind: str, none: str) -> Fact:
        """Take a cue and what follows it out of the tokens."""
        _, what, *_ = *tokens[at : at + 2], None
        del tokens[at : at + 2]
        if what == NONE and none:
            return Fact(none)
        if isinstance(what, int) and "{0}" in kind:
            return Fact(kind, what)
        if isinstance(what, str) and "{2}" in kind:
            return Fact(kind, word=what)
        raise MisreadError(kind.format(self._names[0], "", say.SEER))

    def _answer(self, tokens: Sequence[Token]) -> list[Fact]:
        seat = self._story.pending[-1].seat
        (clause, *_) = self._clauses([seat, *(t for t in tokens if t != seat)], "pw$")
        return [clause._replace(kind=say.ANSWERS)]

    def _orders(self, tokens: Sequence[Token]) -> list[Fact]:
        story, powers = self._story, self._rules.night
        if len(tokens) == 1 and isinstance(seat := tokens[0], int):
            dawn = f"To pass over the orders, type: {self._names[seat]} dies"
            raise MisreadError(f"{example(story, self._names)}. {dawn}")
        cut = tokens.index(Cue.SHORTLIST) if Cue.SHORTLIST in tokens else len(tokens)
        clauses = [] if _is_nobody(tokens[:cut]) or not cut else self._clauses(tokens[:cut], "pp")
        facts = [
            one._replace(kind=powers.get(story.claims[one.seat], say.LOOKS)) for one in clauses
        ]
        if Cue.EVERYONE in tokens[cut:]:
            return [*facts, Fact(say.EVERYONE_SHORTLISTED)]
        shortlist = self._clauses(tokens[cut:], "p") if tokens[cut:] else []
        return facts + [one._replace(kind=say.SHORTLISTED) for one in shortlist]

    def _reports(self, tokens: Sequence[Token]) -> list[Fact]:
        clauses = [] if _is_nobody(tokens) else self._clauses(tokens, "pw", "ppw", "pp")
        looks = [Fact(say.LOOKS, one.seat, one.other) for one in clauses if one.other != NOBODY]
        return looks + [Fact(say.SAYS, one.seat, word=one.word) for one in clauses if one.word]

    def _secret(self, tokens: Sequence[Token]) -> list[Fact]:
        story, seat = self._story, self._seat
        if seat is None:
            raise InputError("Only a seat has secrets: name yours with --as NAME=CARD.")
        times = [token.number for token in tokens if isinstance(token, When)]
        if Cue.PARTNER in tokens:
            partners = self._names.clauses(tokens, ("pw", "p"), f"partner {self._names[seat - 1]}")
            return [Fact(say.IS, p.seat, word=p.word or story.secrets[0].answer) for p in partners]
        if Cue.FOUND in tokens:
            (one, *_) = self._names.clauses([seat, *tokens], ("pw$",), f"found {WEREWOLF}")
            return [one._replace(kind=say.numbered(say.FOUND, *times, len(story.executed)))]
        if Cue.SAW in tokens:
            (one, *_) = self._names.clauses(tokens, ("pw$",), f"saw {self._names[0]} {WEREWOLF}")
            kind = say.numbered(say.SAW, *times, max(story.nights, default=0))
            return [Fact(kind, seat, one.seat, _answer(one.word, True) or one.word)]
        if Cue.LOCKED in tokens and not any(isinstance(token, int) for token in tokens):
            return [Fact(say.UNLOCKED)]
        (one, *_) = self._names.clauses(tokens, ("p$",), f"attack {self._names[seat - 1]}")
        if Cue.GUARDS in tokens:
            return [Fact(say.GUARDS, seat, one.seat)]
        return [Fact(say.LOCKED if Cue.LOCKED in tokens else say.ATTACK, one.seat)]


def _is_nobody(tokens: Sequence[Token]) -> bool:
    return [token for token in tokens if not isinstance(token, Cue)] == [NONE]


def _answer(token: Token | None, seeing: bool) -> str:
    """The Seer's answer that a token gives, if any. After "saw", a Villager is no Werewolf."""
    if token in (WEREWOLF, NOT_WEREWOLF):
        return str(token)
    return NOT_WEREWOLF if seeing and token == VILLAGER else ""
