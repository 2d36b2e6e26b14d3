"""Solving the rest of a game in progress, on the graph of public states.

Private: the public API is what `werewolf_solver` exports.
"""
