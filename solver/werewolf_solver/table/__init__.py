"""A game in progress: what has happened, what may be true, and what a table advises.

Private: the public API is what `werewolf_solver` exports.
"""
