"""The three-sided result with open talk, on the graph of public states.

`search` tries sets of claims, each as a `trial` whose claim profiles are each a `subgame`.
"""
