"""From result folders to a report's files."""

import hashlib
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from werewolf_models.errors import InputError
from werewolf_solver.formats import atomic
from werewolf_solver.formats.text import read_text
from werewolf_solver.report import crib, duel, mansion, sources
from werewolf_solver.report.document import Chart, Report
from werewolf_solver.report.html_page import html_page
from werewolf_solver.report.library import Library
from werewolf_solver.report.markdown_page import markdown_page
from werewolf_solver.report.svg import FILE_MARK

PAGE = "index.html"
MARKDOWN = "report.md"

_MANUAL = "reports.md"
_MAX_BYTES = 1_000_000_000
_MARK = "<!-- werewolf-solver report -->\n"
_OLD_CRIB_TITLE = "Crib sheet of a werewolf-solver report: edit a copy\n"
_OUR_FIRST_LINES = (_MARK, f"<!-- {FILE_MARK} -->\n", _OLD_CRIB_TITLE)


def compose(folders: Sequence[Path], title: str, progress: Callable[[str], None]) -> Report:
    """The report that the results under these folders support. Each is checked first."""
    library = Library(folders, progress)
    main_duel, main_mansion = library.main_duel(), library.main_mansion()
    chapters = [mansion.chapter(library, main_mansion)] if main_mansion else []
    chapters += [duel.chapter(library, main_duel)] if main_duel else []
    duel_rules = main_duel.config if main_duel else None
    chapters.append(sources.chapter(library, duel_rules, main_mansion))
    return Report(title, chapters)


def manual_link(folder: Path) -> str:
    """The way from a report's folder to the manual's page, in the package or in a checkout."""
    package = Path(__file__).resolve().parents[1]
    for docs in (package / "docs", package.parents[1] / "docs"):
        if (docs / _MANUAL).is_file():
            with suppress(ValueError):  # On Windows, no path leads from one drive to another.
                return quote(Path(os.path.relpath(docs / _MANUAL, folder.resolve())).as_posix())
    return ""


def save(report: Report, folder: Path, manual: str = "") -> None:
    """Replace an earlier report and its charts as one, and leave every other file alone."""
    files: dict[str, Sequence[str]] = {
        PAGE: [_MARK, html_page(report, manual)],
        MARKDOWN: [_MARK, markdown_page(report, PAGE, manual)],
    }
    for section in report.sections:
        files.update(section.files)
    if crib.FILE in files:
        files[MARKDOWN] = [*files[MARKDOWN], "\n", _receipt("".join(files[crib.FILE]))]
    for block in report.blocks():
        if isinstance(block, Chart):
            files[block.file] = [block.drawing.file(block.title, block.note)]
    with atomic.folder_to_write(folder):
        atomic.replace_files(folder, files, PAGE, _earlier(folder, files))


def _receipt(table: str) -> str:
    """A plain CSV file has no room for a mark, so the report beside it records its digest."""
    return f"<!-- {crib.FILE} sha256 {hashlib.sha256(table.encode()).hexdigest()} -->\n"


def _is_ours(path: Path) -> bool:
    try:
        text = read_text(path, _MAX_BYTES)
        return text.startswith(_OUR_FIRST_LINES) or (
            path.name == crib.FILE
            and _receipt(text) in read_text(path.with_name(MARKDOWN), _MAX_BYTES)
        )
    except InputError:
        return False


def _earlier(folder: Path, files: Mapping[str, object]) -> list[str]:
    """The files of an earlier report. Refuses if a new file would replace somebody else's."""
    for name in files:
        if os.path.lexists(folder / name) and not _is_ours(folder / name):
            raise InputError(
                f"{folder / name} is not part of an earlier report, and would be overwritten: "
                "move it, or choose another folder"
            )
    extras = [*folder.glob("chart-*.svg"), folder / crib.FILE]
    return [path.name for path in extras if _is_ours(path)]
