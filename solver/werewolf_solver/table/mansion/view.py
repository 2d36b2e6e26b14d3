"""A record as one seat may know it, with the seats in an order that does not depend on names.

Games that differ only in who sits where then share their solutions.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

from werewolf_models.mansion import facts as say
from werewolf_models.mansion.facts import NOBODY, Facts, renamed
from werewolf_solver.table.mansion.record import Entry, Record
from werewolf_solver.table.mansion.story import Story, of_kind

Entries = tuple[Entry, ...]


class View(NamedTuple):
    """Entries in new seats. `order` has the real seat of each."""

    order: tuple[int, ...]
    entries: Entries
    seat: int | None

    @classmethod
    def of(cls, record: Record) -> Self:
        """Seats are numbered as the public entries first name them."""
        entries = tuple(known_entries(record))
        places: dict[int, int] = {NOBODY: NOBODY}
        for entry in without_secrets(entries):
            ranked = sorted(entry.facts, key=lambda f: (f.kind, f.word, places.get(f.seat, 99)))
            for seat in (seat for fact in ranked for seat in (fact.seat, fact.other)):
                places.setdefault(seat, len(places) - 1)
        for seat in range(len(record.names)):
            places.setdefault(seat, len(places) - 1)
        moved = tuple([Entry(entry.step, renamed(entry.facts, places)) for entry in entries])
        return cls(tuple(places)[1:], moved, None if record.seat is None else places[record.seat])

    def real(self, facts: Facts) -> Facts:
        """Facts in the record's own seats."""
        return renamed(facts, dict(enumerate(self.order)))


def without_secrets(entries: Iterable[Entry]) -> Entries:
    """The entries that do not depend on a seat."""
    return tuple([entry for entry in entries if entry.step != "secret"])


def known_entries(record: Record) -> Iterator[Entry]:
    """Others' orders are secret until dawn. With private talk they stay so, as do their words."""
    if record.seat is None:
        yield from record.entries
        return
    story, ours = Story.start(record.config), {record.seat}
    for entry in record.entries:
        if entry.step == "secret" and story.rules.cards[str(record.card)].lies:
            ours.update(fact.seat for fact in of_kind(entry.facts, say.IS))
    nights = [at for at, entry in enumerate(record.entries) if entry.step in ("orders", "dawn")]
    for at, entry in enumerate(record.entries):
        private = not story.rules.open and entry.step in ("claims", "orders", "reports")
        if private or (entry.step == "orders" and at == nights[-1]):
            aloud = of_kind(entry.facts, say.SHORTLISTED, say.EVERYONE_SHORTLISTED)
            own = tuple([fact for fact in entry.facts if fact.seat in ours or fact in aloud])
            if not (own or entry.step == story.step):
                continue
            entry = Entry(entry.step, own)
        story = story.after(entry)
        yield entry
