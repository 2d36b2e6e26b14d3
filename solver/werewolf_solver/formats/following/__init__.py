"""What a step table means: the chance of each move, for a side that follows it.

Private: the public API is what `werewolf_solver` exports.
"""
