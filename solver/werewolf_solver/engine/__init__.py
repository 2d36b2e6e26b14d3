"""Solvers for any game with perfect recall.

Private: the public API is what `werewolf_solver` exports.
"""
