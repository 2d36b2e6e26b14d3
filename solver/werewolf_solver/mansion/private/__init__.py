"""Private talk: the Village's graph as it is, and sides that do not know where on it they are.

`docs/private-talk.md` explains the method.
"""
