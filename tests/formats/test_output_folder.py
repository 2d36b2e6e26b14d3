import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from werewolf_models.errors import InputError
from werewolf_solver.formats.atomic import write_file
from werewolf_solver.formats.result import check_output, read_result, save_result


def save(folder, tag, names, pieces=None):
    result = {
        "format_version": 1,
        "game": "duel",
        "config": {},
        "method": tag,
        "converged": True,
        "files": names,
    }
    save_result(folder, result, dict.fromkeys(names, pieces or (lambda: [tag])))


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.name != "result.json"}


def full_disk():
    yield "half"
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.fixture
def folder(tmp_path):
    """An earlier result, beside a file of the user's."""
    save(tmp_path / "out", "old", ["a.csv", "b.csv"])
    (tmp_path / "out" / "notes.txt").write_text("mine")
    return tmp_path / "out"


OLD = {"a.csv": "old", "b.csv": "old", "notes.txt": "mine"}
NEW = {"a.csv": "new", "c.csv": "new", "notes.txt": "mine"}


def test_a_result_replaces_the_earlier_one_whole(folder):
    (folder / "b.csv").rename(folder / "b.csv.gz")
    save(folder, "new", ["a.csv", "c.csv"])
    assert (read_result(folder)["method"], contents(folder)) == ("new", NEW)


def test_a_full_disk_leaves_the_earlier_result(folder):
    with pytest.raises(InputError, match="No space left"):
        save(folder, "new", ["a.csv", "c.csv"], full_disk)
    assert (read_result(folder)["method"], contents(folder)) == ("old", OLD)


def test_a_failed_first_result_leaves_no_folder(tmp_path):
    with pytest.raises(InputError):
        save(tmp_path / "a" / "b", "new", ["a.csv"], full_disk)
    assert not list(tmp_path.iterdir())


def test_a_single_file_is_replaced_whole_or_not_at_all(folder):
    with pytest.raises(InputError, match="No space left"):
        write_file(folder / "notes.txt", full_disk())
    assert contents(folder) == OLD


KILLED_WRITER = """
import os, signal, sys
import filelock  # Or the steps counted would be those of its import.
from pathlib import Path
from werewolf_solver.formats.result import read_result, save_result

def count(event, arguments):
    global left
    left -= event in ("open", "os.rename", "os.remove", "os.mkdir", "os.rmdir")
    if left == 0 and event != "os.kill":
        os.kill(os.getpid(), signal.SIGKILL)

for left, folder in enumerate(map(Path, sys.argv[1:]), 1):
    files = dict.fromkeys(["a.csv", "c.csv"], lambda: ["new"])
    result = read_result(folder) | {"method": "new", "files": list(files)}
    if os.fork() == 0:
        sys.addaudithook(count)
        save_result(folder, result, files)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_run_killed_at_any_step_leaves_one_whole_result(folder, tmp_path):
    copies = [shutil.copytree(folder, tmp_path / str(step)) for step in range(40)]
    command = [sys.executable, "-c", KILLED_WRITER, *copies]
    codes = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert (codes[0], codes[-1]) == (str(-signal.SIGKILL), "0")
    survivors = set()
    for copy in copies:
        if (copy / "result.json").exists():  # What a reader that knows no recovery would see.
            tag = json.loads((copy / "result.json").read_text())["method"]
            assert {path.read_text() for path in copy.glob("*.csv")} == {tag}
        tag = read_result(copy)["method"]
        shutil.rmtree(copy / ".solve-partial", ignore_errors=True)
        (copy / ".solve-lock").unlink(missing_ok=True)
        assert contents(copy) == {"old": OLD, "new": NEW}[tag]
        survivors.add(tag)
    assert survivors == {"old", "new"}


def test_the_next_run_clears_what_a_killed_one_left(folder):
    (folder / ".solve-partial").mkdir()
    (folder / ".solve-partial" / "a.csv").write_text("half")
    (folder / ".solve-lock").touch()
    save(folder, "new", ["a.csv", "c.csv"])
    assert contents(folder) == NEW


def test_ctrl_c_on_another_thread_waits_until_the_files_are_in_place(folder, monkeypatch):
    move = Path.replace

    def interrupted_move(source, target):
        pool.submit(signal.raise_signal, signal.SIGINT).result()
        return move(source, target)

    monkeypatch.setattr(Path, "replace", interrupted_move)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with ThreadPoolExecutor(1) as pool, pytest.raises(KeyboardInterrupt):
        pool.submit(int).result()  # A thread that is already running, as a library's would be.
        save(folder, "new", ["a.csv", "c.csv"])
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
    assert contents(folder) == NEW


def test_runs_that_share_a_folder_take_turns(folder):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda tag: save(folder, tag, ["a.csv", f"{tag}.csv"]), "stuvwxyz"))
    tag = read_result(folder)["method"]
    assert contents(folder) == {"a.csv": tag, f"{tag}.csv": tag, "notes.txt": "mine"}


def test_a_users_file_is_never_overwritten(folder):
    with pytest.raises(InputError, match=r"notes\.txt is not part of an earlier result"):
        check_output(folder, ["notes.txt"])
    with pytest.raises(InputError, match=r"notes\.txt is not part of an earlier result"):
        save(folder, "new", ["notes.txt"])
    assert contents(folder) == OLD


def test_another_programs_result_is_not_replaced_but_our_damaged_one_is(folder):
    text = (folder / "result.json").read_text()
    (folder / "result.json").write_text('{"score": 3}')
    with pytest.raises(InputError, match="not part of an earlier result"):
        check_output(folder)
    (folder / "result.json").write_text(text[:40])
    save(folder, "new", ["a.csv", "b.csv"])
    assert read_result(folder)["method"] == "new"


def test_a_tampered_list_of_files_removes_nothing_outside(folder, tmp_path):
    (tmp_path / "outside.txt").write_text("mine")
    result = read_result(folder) | {"files": ["../outside.txt", str(tmp_path / "outside.txt"), 3]}
    (folder / "result.json").write_text(json.dumps(result))
    save(folder, "new", ["c.csv"])
    assert (tmp_path / "outside.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["notes.txt", "notes.txt/deeper", "x" * 300], ids=range(3))
def test_an_impossible_folder_is_refused_beforehand(folder, name):
    with pytest.raises(InputError, match="cannot write"):
        check_output(folder / name)
    assert contents(folder) == OLD
