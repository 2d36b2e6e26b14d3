"""The rules of the Mansion.

`cards` has what each card is, as traits. `talk`, `day` and `night` have one function for each
phase, which says what happens and what each side observes. `game` joins them into a `Game`, and
states what a solver may rely on.

Private: the public API is what `werewolf_solver` exports.
"""
