"""The analysis of games read from Gambit files.

Private: the public API is what `werewolf_solver` exports.
"""
