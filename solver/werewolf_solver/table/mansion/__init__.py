"""A game of the Mansion in progress, for any user interface.

A user interface needs only these:

    record      Record and Entry: a game as plain data
    adviser     Adviser: start, enter, forms and advise
    forms       Form: the entries that can come next
    advice      Advice: odds, values, the mix and a draw
    practice    Coach, Practice and Scene: a game against the solver

Behind them, `names` and `entries` read text, `checks` refuses what has no form, and `story` adds
the entries up. `deals` and `nights` find what explains them, and `worlds` turns that into positions
of the rules that `variants` picks. `analyst` takes each position once, as a seat's `view` has it.
`leading` follows the Village's table and re-solves it, with `hearing` and `secured`. `judgement`
and `liars` give a seat its figures, and `rule_of_thumb` and `estimate` stand in where the rest of
the game is too large. Practice has its `moments`, `opponents` and `mistakes`.

Private: the public API is what `werewolf_solver` exports.
"""
