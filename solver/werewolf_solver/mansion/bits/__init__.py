"""The Mansion on bit masks, for kernels.

Private: the public API is what `werewolf_solver` exports.
"""
