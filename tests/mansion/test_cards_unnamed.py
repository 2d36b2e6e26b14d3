"""The Mansion's solver asks for a card's traits, and seldom for its name."""

import ast
import re
from pathlib import Path

import werewolf_solver.mansion

NAMED = re.compile("seer|medium|knight", re.IGNORECASE)


def names_a_card(source):
    """Whether the code does, apart from its comments and docstrings."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
    return bool(NAMED.search(ast.unparse(tree)))


def test_only_code_counts():
    assert names_a_card("looks = config.seers")
    assert not names_a_card('"""The Seer."""\nlooks = 1  # A Knight.')


def test_at_most_three_files_name_the_seer_the_medium_or_the_knight():
    files = list(Path(werewolf_solver.mansion.__file__).parent.rglob("*.py"))
    naming = [path.name for path in files if names_a_card(path.read_text(encoding="utf-8"))]
    assert len(files) > 20
    assert len(naming) <= 3, naming
