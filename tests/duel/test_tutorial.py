"""The player's tutorial, run as written."""

import re
import shlex
import shutil
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"


def test_each_command_prints_what_the_tutorial_shows(run_solve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docs").mkdir()
    shutil.copy(DOCS / "my-duel.csv", tmp_path / "docs")
    sections = (DOCS / "tutorial-player.md").read_text("utf-8").split("```sh\n")[1:]
    assert len(sections) == 5
    for section in sections:
        shown = re.findall(r"```text\n(.*?)\n```", section, re.DOTALL)
        typed = re.findall(r"> (.*)", "\n".join(shown))
        run = run_solve(*shlex.split(section.splitlines()[0])[1:], stdin="\n".join(typed))
        assert run.code == 0
        assert shown
        assert [block for block in shown if block not in run.out] == []
