"""The solve command.

Private: the public API is what `werewolf_solver` exports.
"""
