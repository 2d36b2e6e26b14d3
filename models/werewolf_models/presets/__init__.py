"""The configs that ship with the solver. The first line of each file describes it."""

import tomllib
from importlib import resources

from werewolf_models.config import Config, make_config
from werewolf_models.errors import InputError, canonical, nearest, quoted


def _texts() -> dict[str, str]:
    files = sorted(resources.files(__name__).iterdir(), key=lambda file: file.name)
    return {
        file.name.removesuffix(".toml"): file.read_text(encoding="utf-8")
        for file in files
        if file.name.endswith(".toml")
    }


def descriptions() -> dict[str, str]:
    """Each preset's name, and a line about it."""
    return {name: text.partition("\n")[0].removeprefix("# ") for name, text in _texts().items()}


def preset(name: str) -> Config:
    """The preset of this name."""
    texts = _texts()
    text = texts.get(canonical(name))
    if text is None:
        raise InputError(f"there is no preset or file {quoted(name)}; {nearest(name, texts)}")
    return make_config(tomllib.loads(text))
