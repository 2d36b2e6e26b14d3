"""The Village's guarantee with open talk, on the graph of public states.

Private: the public API is what `werewolf_solver` exports.
"""
