"""The report as one HTML file that asks the network for nothing."""

import base64
import hashlib
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from werewolf_solver.formats.text import terminal_text
from werewolf_solver.report.document import Report
from werewolf_solver.report.svg import colour_style


def _resource(name: str) -> str:
    return (files(__package__) / "page" / name).read_text("utf-8")


def _shown(value: object) -> object:
    """Spell out control and direction characters, which escaping alone lets through."""
    return terminal_text(value) if type(value) is str else value


def html_page(report: Report, manual: str) -> str:
    """The page. Its content policy lets only our own script run."""
    script = _resource("script.js")
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment.from_string(_resource("report.html")).render(
        report=report,
        manual=manual,
        style=Markup(colour_style() + _resource("style.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
