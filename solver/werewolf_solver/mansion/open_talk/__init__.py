"""The Village's guarantee with open talk: a driver over the graph, and its proof in fractions.

`guarantee` shares the work among the claim profiles, each of which is an `attempt`. After a graph's
first round, only the nodes that the plan or a best response reaches are trained. The others rest,
and count as ends of the game. At shared nodes symmetric actions are tied: otherwise the adversary
learns to favour one of two like seats, and a Village with memory reads that.

Where a role hides, worlds hold the adversary's *notes* of failed attacks only on small decks, since
notes multiply the graph. Without them a failed attack on a twin ends all twins, so that the best
response can remember it, and the tables reletter them by lot. The real adversary does not see that
lot at once, so the plan may secure a little more than is stated.

Private: the public API is what `werewolf_solver` exports.
"""
