"""The Village's guarantee with open talk: a driver over the graph, and its proof in fractions.

Private: the public API is what `werewolf_solver` exports.
"""
