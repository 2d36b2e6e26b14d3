"""The examples on the pages about the command, the API and the formats."""

import re
import shlex
from pathlib import Path

import pytest

import werewolf_solver
from werewolf_models.config import GAMES
from werewolf_models.presets import descriptions
from werewolf_solver.cli.main import command

DOCS = Path(__file__).parents[2] / "docs"


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def blocks(name, kind):
    found = re.findall(rf"^```{kind}\n(.*?)^```", page(name), re.DOTALL | re.MULTILINE)
    assert found
    return found


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_commands_run(run_solve):
    for line in "".join(blocks("cli.md", "sh")).splitlines():
        assert run_solve(*shlex.split(line)[1:]).code == 0, line


def test_the_python_runs(capsys):
    exec("".join(blocks("api.md", "python")), {})
    assert f"# {capsys.readouterr().out.splitlines()[-1]}" in page("api.md")


def test_the_example_files_solve():
    Path("rules.toml").write_text(blocks("formats.md", "toml")[0])
    assert werewolf_solver.solve("rules.toml", {"talk": "none"})["config"]["villagers"] == 2
    Path("coin.efg").write_text(blocks("formats.md", "text")[0])
    result = werewolf_solver.solve("coin.efg", exact=True)
    assert result["values_exact"] == ["-1/5", "1/5"]
    for field in [*result, *result["details"]]:
        assert f"`{field}`" in page("formats.md")


def test_every_flag_preset_key_and_public_name_is_documented():
    for word in [*(flag.opts[0] for flag in command.params), *descriptions()]:
        assert word in page("cli.md")
    for key in (key for kind in GAMES.values() for key in kind.__struct_fields__):
        assert f"`{key}`" in page("formats.md")
    for name in werewolf_solver.__all__:
        assert f"`{name}" in page("api.md")
