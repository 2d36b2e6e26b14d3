"""The files that are read and written.

Private: the public API is what `werewolf_solver` exports.
"""
