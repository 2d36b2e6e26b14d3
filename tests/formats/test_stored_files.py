"""Files that released versions wrote must keep working. Add to `stored/`; never remake it."""

from pathlib import Path

import pytest

import werewolf_solver
from werewolf_models.config import config_keys
from werewolf_solver.formats.config import load_config

STORED = Path(__file__).parent / "stored"
FOLDERS = sorted(path.parent for path in STORED.glob("*/*/result.json"))


def test_every_kind_of_result_is_stored():
    games = {werewolf_solver.load_result(folder)["game"] for folder in FOLDERS}
    assert games == {"duel", "mansion", "file"}


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: str(folder.relative_to(STORED)))
def test_a_stored_result_opens_and_verifies(folder):
    result = werewolf_solver.load_result(folder)
    assert folder.parent.name == f"format{result['format_version']}"
    assert werewolf_solver.verify_result(folder)


@pytest.mark.parametrize("path", sorted(STORED.glob("*/*.toml")), ids=lambda path: path.stem)
def test_a_stored_config_still_means_the_same_rules(path):
    then = werewolf_solver.load_result(path.with_suffix(""))["config"]
    assert then.items() <= config_keys(load_config(path)).items()
