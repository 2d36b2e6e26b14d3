"""The three-sided result with open talk, on the graph of public states.

`search` tries sets of claims, each as a `trial` whose claim profiles are each a `subgame`.

A world also holds whom each side has singled out in secret, such as a player who survived its
attack. A liar's strategy remembers that and the public history, but not all of its own past. Where
this leaves it a gain, the profile is started afresh by lot.

Nothing is pruned from a profile that is played. If even the honest one is too large, or is not
reached in time, a graph with few of the Village's orders stands in, and the Village's gain is
bounded by all that it does not win. A deck is refused if that graph is too large too.
"""
