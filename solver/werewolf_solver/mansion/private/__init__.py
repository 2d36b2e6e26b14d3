"""Private talk on decks too large for the LP: self-play, then exact best responses.

Private: the public API is what `werewolf_solver` exports.
"""
