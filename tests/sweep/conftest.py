"""Reading a sweep's folder."""

import csv
import json
import time

import pytest


@pytest.fixture
def summary():
    """The rows of a sweep's summary, by point."""

    def read(folder):
        with (folder / "summary.csv").open(newline="") as file:
            return {row["point"]: row for row in csv.DictReader(file)}

    return read


@pytest.fixture
def contents():
    """Every point's files, without what differs from run to run."""

    def read(folder):
        files = {}
        for path in folder.glob("*/[!.]*"):
            content = path.read_bytes()
            if path.name == "result.json":
                fields = json.loads(content).items()
                content = {name: value for name, value in fields if "seconds" not in name}
            files[path.relative_to(folder)] = content
        return files

    return read


@pytest.fixture
def wait_for():
    """Wait until a condition holds, and fail if it never does."""

    def wait(condition, seconds=180):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "waited in vain"
            time.sleep(0.05)

    return wait
