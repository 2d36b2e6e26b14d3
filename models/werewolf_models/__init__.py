"""The rules of the games, in plain Python.

Private: the public API is what `werewolf_solver` exports.
"""
