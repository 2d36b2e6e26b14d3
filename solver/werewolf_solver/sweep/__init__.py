"""Grids of rules, solved into one folder.

Private: the public API is what `werewolf_solver` exports.
"""
