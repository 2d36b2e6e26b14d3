"""A game of the Mansion in progress, as the Village sees it.

`names` cuts an entry into players and words, `entries` turns those into an event, `worlds` keeps
what may still be true, and `advice` follows the plan.

Private: the public API is what `werewolf_solver` exports.
"""
