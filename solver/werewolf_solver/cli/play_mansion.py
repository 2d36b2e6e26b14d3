"""The words and prompts of `solve play` for the Mansion."""

from collections.abc import Iterator
from dataclasses import dataclass

from werewolf_solver.cli.advise_mansion import advice_lines, odds_lines
from werewolf_solver.cli.common import echo_lines
from werewolf_solver.cli.prompt import COMMANDS, converse
from werewolf_solver.cli.review import review_lines
from werewolf_solver.table.mansion.names import listed
from werewolf_solver.table.mansion.practice import Coach, Practice


def play(coach: Coach, card: str | None, players: str | None, seed: int | None) -> None:
    """Play one game, and review it."""
    game, adviser = coach.start(card, players or (), seed), coach.adviser
    role = "You lead the Village."
    if game.card is not None:
        side = "make your side's moves" if game.card in adviser.liars else "lead the Village"
        role = f"You are {game.names[0]}, the {game.card}, and {side}."
    echo_lines([f"The players: {listed(game.names)}. {role}", COMMANDS])
    game = converse(Playing(coach), game)
    if game.turns:
        echo_lines(review_lines(coach.review(game), "the game"))


@dataclass(frozen=True)
class Playing:
    """The dialogue."""

    coach: Coach

    def show(self, game: Practice) -> Iterator[str]:
        scene = self.coach.scene(game)
        told = len(self.coach.scene(game.undone()).log) if game.turns else 0
        yield from (f"{line[0].upper()}{line[1:]}." for line in scene.log[told:])
        if scene.verdict:
            yield from (
                "",
                f"The game is over: {scene.verdict}. You {'win' if scene.won else 'lose'}.",
            )
            pairs = zip(game.names, scene.deal, strict=True)
            yield f"The deal: {', '.join(f'{name} {card}' for name, card in pairs)}."
            return
        story = self.coach.adviser.story(scene.record)
        living = listed(game.names[seat] for seat in story.living)
        yield from (
            "",
            f"{'Night' if story.is_night else 'Day'} {story.day or 1}. Alive: {living}.",
        )

    def question(self, game: Practice) -> str | None:
        scene = self.coach.scene(game)
        if not scene.forms:
            return None
        form = scene.forms[0]
        if form.title != "Your move":
            return form.title
        verbs = dict.fromkeys(option.label.split()[0] for option in form.fields[0].options)
        return "Your answer" if form.step == "answer" else f"Your move ({listed(verbs, 'or')})"

    def help(self, game: Practice) -> Iterator[str]:
        scene, adviser = self.coach.scene(game), self.coach.adviser
        advice, names = adviser.advise(scene.record), adviser.names(game)
        yield f"{self.coach.hint(game)}. Or type ok for the solver's draw."
        yield from odds_lines(advice, [name for name in game.names if name not in advice.dead])
        yield from advice_lines(advice, names)

    def enter(self, game: Practice, entry: str) -> Practice:
        return self.coach.play(game, entry)
