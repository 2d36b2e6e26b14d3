import pytest

import werewolf_solver


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """Solve a Duel once for each set of keys: `result, folder = saved(days=3, method="lp")`."""
    solved = {}

    def solve(method=None, exact=False, **keys):
        key = (method, exact, *sorted(keys.items()))
        if key not in solved:
            folder = tmp_path_factory.mktemp("duel")
            result = werewolf_solver.solve("duel", keys, method=method, exact=exact, out=folder)
            solved[key] = result, folder
        return solved[key]

    return solve
