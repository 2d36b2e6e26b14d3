"""The three-sided result with open talk, on public states. `search.solve` is the way in.

Private: the public API is what `werewolf_solver` exports.
"""
