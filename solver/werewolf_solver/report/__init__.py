"""Balance reports, drawn from saved results.

Private: the public API is what `werewolf_solver` exports.
"""
