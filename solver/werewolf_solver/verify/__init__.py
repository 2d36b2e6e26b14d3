"""Checks of exported strategies against the plain rules, with no engine or analysis code.

Private: the public API is what `werewolf_solver` exports.
"""
