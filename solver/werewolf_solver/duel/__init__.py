"""The analysis of the Duel.

Private: the public API is what `werewolf_solver` exports.
"""
