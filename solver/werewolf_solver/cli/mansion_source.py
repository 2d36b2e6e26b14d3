"""What `play` and `advise` share for the Mansion: a saved result, or one that is solved first."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from werewolf_models.config import MansionConfig
from werewolf_solver._api import run
from werewolf_solver._run import Options
from werewolf_solver.cli.common import COMPILING, controlled, echo_lines
from werewolf_solver.engine.jit import announcing
from werewolf_solver.table.mansion.adviser import Adviser
from werewolf_solver.table.mansion.plans import check_advisable
from werewolf_solver.table.mansion.seats import card_named
from werewolf_solver.table.mansion.variants import for_card


@contextmanager
def adviser_for(config: MansionConfig, folder: Path | None, card: str | None) -> Iterator[Adviser]:
    """The adviser of a folder, or of the result that best serves the holder of a card."""
    check_advisable(config)
    with ExitStack() as stack:
        if folder is None:
            config = config if card is None else for_card(config, card_named(config, card))
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            with controlled(None) as control:
                control.report("Solving. A folder saved with solve --out would start at once.")
                run(config, Options(), control, folder)
        with announcing(lambda: echo_lines([COMPILING], err=True)):
            yield Adviser.read(folder)
