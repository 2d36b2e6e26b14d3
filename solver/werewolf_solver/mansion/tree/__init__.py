"""The Mansion on its true game tree, reduced by seat symmetry without loss.

Private: the public API is what `werewolf_solver` exports.
"""
