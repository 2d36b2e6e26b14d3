"""The example in docs/engine.md runs."""

from pathlib import Path


def test_the_example_solves_and_proves_a_round(capsys):
    page = (Path(__file__).resolve().parents[2] / "docs" / "engine.md").read_text()
    exec(page.split("```python\n")[1].split("```")[0], {})
    assert "('shield', 'torch')" in capsys.readouterr().out
