"""Private talk: the Village's graph as it is, and sides that do not know where on it they are.

`docs/graph.md` says why the bounds are true. A round of an `attempt` at a plan has these steps:

    widen     states get new actions, by their chance over the entries that an action adds (`menu`)
    train     CFR plays a stand-in for the adversary (`recall`, `views`, `view_graph`)
    narrow    each state keeps the actions that the plan takes, and the stand-in remembers more
    remember  once new actions gain little, the histories behind the gap get nodes of their own
    measure   the real adversary's best response gives the lower bound (`response`)

`replies` gives the upper bound. Nothing is drawn by lot, so a run that the clock does not cut short
always gives the same bounds.
"""
