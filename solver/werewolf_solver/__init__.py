"""A game-theory solver for two Werewolf games."""
