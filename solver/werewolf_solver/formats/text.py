"""Text as people save it, and users' text made safe to show."""

import codecs
import gzip
import io
import re
import stat
import sys
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from werewolf_models.errors import InputError, TooLargeError

MAX_LINE = 1_000_000
_PIECE = 1 << 20
_MARKDOWN = re.compile(r"[\\`*_{}\[\]()#+!|<>&~$:@=-]|(?<=\d)\.(?=\s)|(?<=www)\.")
_HIDDEN = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
_JOINERS = "\u200c\u200d"  # Invisible, but part of ordinary spelling in several scripts.


def _windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Read bytes that are not UTF-8 as Windows' older Western encoding."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("werewolf-windows-1252", _windows_1252)


def _encoding(head: bytes) -> str:
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if head[1:4:2] == b"\0\0":
        return "utf-16-le"
    return "utf-16-be" if head[0:4:2] == b"\0\0" else "utf-8-sig"


def _too_large(path: Path, limit: int) -> TooLargeError:
    return TooLargeError(f"{path} is larger than the limit of {limit / 1e6:,.0f} MB for such files")


@contextmanager
def _opened(path: Path, limit: int) -> Iterator[io.TextIOWrapper]:
    """Decode a file whatever its encoding and line ends; every failure is an InputError."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{path} is not an ordinary file")
        if status.st_size > limit:
            raise _too_large(path, limit)
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as raw:
            encoding = _encoding(raw.read(4))
            raw.seek(0)
            with io.TextIOWrapper(cast(BinaryIO, raw), encoding, "werewolf-windows-1252") as text:
                yield text
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {reason(error)}") from None


def _checked(path: Path, pieces: Iterator[str], limit: int) -> Iterator[str]:
    size = 0
    for piece in pieces:
        size += len(piece)
        if size > limit:
            raise _too_large(path, limit)
        if "\0" in piece:
            raise InputError(f"{path} is not a text file: save it as plain text or CSV")
        yield piece


def read_text(path: Path, limit: int) -> str:
    """A whole file of at most `limit` bytes, with Unix line ends."""
    with _opened(path, limit) as text:
        return "".join(_checked(path, iter(lambda: text.read(_PIECE), ""), limit))


def starts_with(path: Path, openings: tuple[str, ...]) -> bool:
    """Whether a file's text opens with one of these, in any letter case."""
    with _opened(path, sys.maxsize) as text:
        return text.read(1000).lstrip().upper().startswith(openings)


def read_lines(path: Path, limit: int) -> Iterator[str]:
    """The lines of a file of at most `limit` bytes, one at a time."""
    with _opened(path, limit) as text:
        lines = _checked(path, iter(lambda: text.readline(MAX_LINE + 1), ""), limit)
        for number, line in enumerate(lines, 1):
            if len(line) > MAX_LINE:
                raise TooLargeError(f"{path}, line {number}: longer than {MAX_LINE:,} characters")
            yield line


def reason(error: BaseException) -> str:
    """Why a file operation failed, without Python's error number."""
    return str(getattr(error, "strerror", None) or error)


def terminal_text(text: str) -> str:
    """One line of text, with control and direction characters spelt out so that they do nothing."""
    if text.isprintable():
        return text
    return "".join(map(_visible, text))


def _visible(character: str) -> str:
    if character in "\t\n\r":
        return " "
    if unicodedata.category(character) in _HIDDEN and character not in _JOINERS:
        return f"<U+{ord(character):04X}>"
    return character


def markdown_text(text: str) -> str:
    """One line that Markdown shows as it is, in a paragraph or a table's cell."""
    return _MARKDOWN.sub(r"\\\g<0>", terminal_text(text))
