"""The entry point of `solve` and `python -m werewolf_solver`.

It imports next to nothing, so that Ctrl-C is heeded from the first moment.
"""

import gc
import os
import signal
from types import FrameType


def _interrupt(_signal: int, frame: FrameType | None) -> None:
    """Inside an import, libraries swallow a KeyboardInterrupt or turn it into another error."""
    while frame is not None:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            try:
                os.write(2, b"\nInterrupted.\n")
            finally:
                os._exit(128 + signal.SIGINT)
        frame = frame.f_back
    raise KeyboardInterrupt


def main() -> None:
    """Run the command."""
    # A shell starts background jobs with interrupts ignored; every command heeds them alike.
    signal.signal(signal.SIGINT, _interrupt)
    from werewolf_solver.cli import main as cli

    try:
        cli.main()
    finally:
        gc.freeze()  # Otherwise Python spends seconds on a last search for cycles.


if __name__ == "__main__":
    main()
