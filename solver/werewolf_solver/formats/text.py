"""Text as people save it, and users' text made safe to show."""

import codecs
import gzip
import math
import re
import stat
import unicodedata
import zlib
from collections.abc import Iterator
from pathlib import Path

import charset_normalizer

from werewolf_models.errors import InputError, TooLargeError

MAX_LINE = 1_000_000
_PIECE = 1 << 20
_MAX_UNKNOWN_BYTES = 250_000_000
_LINE = re.compile(r".*\n|.+")
_UNMARKED = ["utf_16_le", "utf_16_be", "utf_32"]
_USUAL = ["utf_8", "utf_16", "utf_32"]
_STRAY_BYTES = "werewolf-windows-1252"
_MARKDOWN = re.compile(r"[\\`*_{}\[\]()#+!|<>&~$:@=-]|(?<=\d)\.(?=\s)|(?<=www)\.")
_HIDDEN = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
_JOINERS = "\u200c\u200d"  # Invisible, but part of ordinary spelling in several scripts.


def _windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Read the bytes that are not UTF-8, and only those, as Windows' older Western encoding."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_STRAY_BYTES, _windows_1252)


def _read_bytes(path: Path, limit: int) -> bytes:
    too_large = TooLargeError(
        f"{path} is larger than the limit of {limit / 1e6:,.0f} MB for such files"
    )
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{path} is not an ordinary file")
        if status.st_size > limit:
            raise too_large
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            while file.read(_PIECE):  # Measure a packed file before any of it is kept.
                if file.tell() > limit:
                    raise too_large
            size = file.tell()
            file.seek(0)
            return file.read(size)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {reason(error)}") from None


def read_text(path: Path, limit: int) -> str:
    """A whole file of at most `limit` bytes, with Unix line ends."""
    data = _read_bytes(path, limit)
    # The library goes by how much a sample looks like prose, which games and tables do not. Given
    # next to no sample, it takes the first encoding that fits, so valid UTF-8 is never misread.
    # Only the byte order of UTF-16 without a mark needs a real one.
    encodings, sample = (_UNMARKED, 512) if 0 in data[:2] else (_USUAL, 1)
    match = charset_normalizer.from_bytes(
        data,
        steps=1,
        chunk_size=sample,
        threshold=math.inf,
        cp_isolation=encodings,
        preemptive_behaviour=False,
    ).best()
    text = data.decode("utf-8-sig", _STRAY_BYTES) if match is None else str(match)
    if "\0" in text:
        raise InputError(f"{path} is not a text file: save it as plain text or CSV")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def starts_with(path: Path, openings: tuple[str, ...]) -> bool:
    """Whether a file's text opens with one of these, in any letter case."""
    return read_text(path, _MAX_UNKNOWN_BYTES)[:1000].lstrip().upper().startswith(openings)


def read_lines(path: Path, limit: int) -> Iterator[str]:
    """The lines of a file of at most `limit` bytes, one at a time."""
    for number, line in enumerate(_LINE.finditer(read_text(path, limit)), 1):
        if line.end() - line.start() > MAX_LINE:
            raise TooLargeError(f"{path}, line {number}: longer than {MAX_LINE:,} characters")
        yield line[0]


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
