"""The fields that a report prints of the file that `solve crib --out` writes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from werewolf_models.config import MansionConfig, make_config
from werewolf_solver.formats.result import DamagedResultError
from werewolf_solver.formats.text import read_text
from werewolf_solver.report.results import Chance

FILE = "cribs.json"

_MAX_BYTES = 10_000_000


class Part(Struct):
    title: str
    rows: list[str]


class Side(Struct):
    title: str
    secures: Chance
    worth: str
    sections: list[Part]
    notes: list[str]


class _Fields(Struct):
    config: dict[str, Any]
    cribs: dict[str, Side]


@dataclass(frozen=True)
class Cribs:
    """A crib for each side of one Mansion."""

    config: MansionConfig
    sides: dict[str, Side]


def load(folder: Path) -> Cribs:
    """Read a folder's cribs."""
    try:
        fields = msgspec.json.decode(read_text(folder / FILE, _MAX_BYTES), type=_Fields)
        config = make_config(fields.config)
        if not isinstance(config, MansionConfig) or "village" not in fields.cribs:
            raise ValueError("it has no crib for a Mansion's Village")
    except ValueError as error:
        raise DamagedResultError(f"{folder / FILE} is damaged: {error}") from None
    return Cribs(config, fields.cribs)
