"""The Mansion on a graph of public states, built from a table of the plain rules.

Private: the public API is what `werewolf_solver` exports.
"""
