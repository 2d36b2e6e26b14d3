"""Cribs: a side's play in the Mansion as a short list of rules, which fits on one page.

A user interface needs only `werewolf_solver._cribs`, which also has the verifier score them:

    cribs(result, control=None)     a `page.Page` for each side of a result; searches only once
    kept_cribs(result)              the same at once, or None if a search is still to come

`conditions` has the words, `rows` their meaning, and `village` and `liars` each side's moves.
`sheet` reads and writes a crib, and `following` plays it on the plain rules. `derive` runs the
`search` and its `relaxation`, which try `edits` in a `contest`. That is held on the graph:
`states`, `plans` and `lots` turn a crib into chances, and `arena` or `informed` answers them.

Private: the public API is what `werewolf_solver` exports.
"""
