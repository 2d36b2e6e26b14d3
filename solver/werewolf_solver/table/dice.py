"""The draws of a game in progress."""

import random


class Dice:
    """Draws that depend only on the seed and the occasion, so that undo never redraws."""

    def __init__(self, seed: int | None) -> None:
        self._seed = random.SystemRandom().getrandbits(128) if seed is None else seed

    def at(self, *occasion: object) -> random.Random:
        """The generator for one occasion, which is named by values with a stable repr."""
        return random.Random(repr((self._seed, occasion)))
