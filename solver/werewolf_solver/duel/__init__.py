"""The analysis of the Duel.

In most Duels only the Werewolf's play depends on the stakes, and in proportion to them. So `match`
refits one solution to the other scores, measures each refit by best responses, and goes on with CFR
or the LP only where that misses the tolerance. A large round starts from the level rule.

Under a time limit the search stops early enough to bound every score. A large table is then not
tidied at the rows that only a mistake reaches.

Private: the public API is what `werewolf_solver` exports.
"""
