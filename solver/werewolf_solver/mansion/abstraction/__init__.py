"""Games in which one side heeds less than it observes, for decks too large to solve whole.

Each restricts only that side, so a best response to it is still a true bound.
"""
