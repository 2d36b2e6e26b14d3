"""The analyses of the Mansion.

Private: the public API is what `werewolf_solver` exports.
"""
