"""A saved result, as far as advice needs it: its tables, and what it promises."""

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from werewolf_models.config import MansionConfig
from werewolf_models.errors import InputError
from werewolf_models.mansion.game import SIDES, VILLAGE
from werewolf_solver._collector import uncollected
from werewolf_solver.formats.following.book import Book
from werewolf_solver.formats.following.follower import Follower, TableState
from werewolf_solver.formats.result import read_result, result_config
from werewolf_solver.formats.step_table import read_step_table, table_name
from werewolf_solver.table.mansion.story import game_of


class Place(NamedTuple):
    """Where a side stands in a table."""

    follower: Follower
    state: TableState


class Result:
    """An output folder. Each table is read when it is first needed."""

    def __init__(self, config: MansionConfig, folder: Path, fields: Mapping[str, Any]) -> None:
        check_advisable(config)
        self.config, self._folder = config, folder
        self.is_guarantee = config.analysis == "guarantee"
        self.by_profile: dict[tuple[str, ...], float] = {}
        """What the plan secures against each profile of the liars' first claims."""
        try:
            if self.is_guarantee:
                self.wins = {SIDES[VILLAGE]: float(fields["village_guarantee"]["lower"])}
                rows = fields.get("details", {}).get("profiles", ())
                self.by_profile = {tuple(row["claims"]): float(row["lower"]) for row in rows}
            else:
                self.wins = {side: float(fields["win_probability"][side]) for side in SIDES}
        except (AttributeError, LookupError, TypeError, ValueError):
            raise InputError("result.json is damaged: it does not say what the plan wins") from None
        self.start = cache(self._read)

    @classmethod
    def read(cls, folder: Path) -> Self:
        """The result that `solve --out` wrote."""
        fields = read_result(folder)
        config = result_config(fields)
        if not isinstance(config, MansionConfig):
            raise InputError(f"{folder} does not hold a result of the Mansion")
        return cls(config, folder, fields)

    @classmethod
    def awaited(cls, config: MansionConfig) -> Self:
        """For a config that is still being solved. It has no tables: entries need none."""
        fields = {"village_guarantee": {"lower": 0}, "win_probability": dict.fromkeys(SIDES, 0)}
        return cls(config, Path(os.devnull), fields)

    @uncollected()
    def _read(self, side: int) -> Place:
        game = game_of(self.config)
        name = table_name(game.players[side])
        follower = Follower(Book(read_step_table(self._folder / name), name, len(game.rules.deck)))
        return Place(follower, follower.blank)


def check_advisable(config: MansionConfig) -> None:
    """Refuse the rules under which there is nothing to decide."""
    if config.talk == "none":
        raise InputError("with talk = none nobody has a choice, so there is nothing to advise")
