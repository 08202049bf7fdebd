"""Finding the files in folders and archives, and turning their bytes into text."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from gru_tagger.corpus.options import PathName
from gru_tagger.errors import InputError

MAX_LINE_CHARACTERS = 100_000_000
MAX_FILE_BYTES = 1 << 30
MAX_ARCHIVE_FILES = 1_000_000

_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    b"BZh91AY&SY": bz2.open,
}
_DAMAGE = (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error, zipfile.BadZipFile)
_NOT_DATA = re.compile(
    r"(readme|licen[cs]e|copying|changelog)(\.\w+)?|thumbs\.db|desktop\.ini|.*\.(md|conf)", re.I
)


@dataclass(frozen=True)
class Source:
    """One file, on disk, in an archive or on standard input, and perhaps compressed."""

    name: str
    open_bytes: Callable[[], AbstractContextManager[Any]]
    encoding: str | None = None

    @property
    def plain_name(self) -> str:
        """The name without a compressor's extension, and with its own in lower case."""
        name = re.sub(r"\.(gz|xz|bz2)$", "", self.name, flags=re.I)
        suffix = PurePath(name).suffix
        return name.removesuffix(suffix) + suffix.lower()

    @property
    def suffix(self) -> str:
        return PurePath(self.plain_name).suffix

    def read(self) -> str:
        """The whole text, with its line ends as they are."""
        with self._open() as stream:
            data = bytearray()
            while block := stream.read(1 << 22):
                data += block
                if len(data) > MAX_FILE_BYTES:
                    raise InputError(f"{self.name}: larger than the limit of 1 GiB. Split it.")
        with self._decoding(lambda: 1) as encoding:
            return data.decode(encoding).removeprefix("\ufeff")

    def lines(self) -> Iterator[str]:
        """The lines with their ends, one at a time."""
        number = 1
        with self._open() as stream, self._decoding(lambda: number) as encoding:
            text = io.TextIOWrapper(stream, encoding, newline="")
            try:
                while line := text.readline(MAX_LINE_CHARACTERS + 1):
                    self._check_length(line, number)
                    yield line if number > 1 else line.removeprefix("\ufeff")
                    number += 1
            finally:
                text.detach()  # or it would close standard input

    def read_lines(self) -> list[str]:
        """All lines without their ends: several times faster than `lines`."""
        text = self.read()
        for line_end in ("\r\r\n", "\r\n", "\r"):  # the first is Python's csv module on Windows
            text = text.replace(line_end, "\n")
        lines = text.split("\n")
        longest = max(lines, key=len)
        self._check_length(longest, lines.index(longest) + 1)
        return lines

    def _check_length(self, line: str, number: int) -> None:
        if len(line) > MAX_LINE_CHARACTERS:
            raise InputError(
                f"{self.name}:{number}: the line is longer than the limit of "
                f"{MAX_LINE_CHARACTERS:,} characters. Write one record a line."
            )

    @contextmanager
    def _open(self) -> Iterator[Any]:
        try:
            with self.open_bytes() as stream:
                head = stream.peek(10) if hasattr(stream, "peek") else b""
                openers = (o for magic, o in _DECOMPRESSORS.items() if head.startswith(magic))
                with next(openers, nullcontext)(stream) as plain:
                    yield plain
        except _DAMAGE as error:
            raise InputError(f"{self.name}: the compressed data is damaged ({error}).") from error
        except OSError as error:
            raise InputError(f"{self.name}: {error.strerror or error}.") from error

    @contextmanager
    def _decoding(self, current_line: Callable[[], int]) -> Iterator[str]:
        encoding = self.encoding or "utf-8"
        try:
            yield encoding
        except UnicodeError as error:
            line = current_line()
            if isinstance(error, UnicodeDecodeError):
                line += error.object.count(b"\n", 0, error.start)
            raise InputError(
                f"{self.name}:{line}: not {encoding} text. Name its encoding with --encoding, "
                "such as latin-1, cp1252 or utf-16."
            ) from error
        except LookupError as error:
            raise InputError(f"Unknown --encoding {encoding!r}. Try utf-8 or latin-1.") from error


def find_sources(paths: Iterable[PathName], encoding: str | None = None) -> Iterator[Source]:
    """The files that paths stand for, in order. "-" is standard input."""
    for given in paths:
        path = Path(given)
        if str(given) == "-":
            yield Source("<stdin>", lambda: nullcontext(sys.stdin.buffer), encoding)
        elif path.is_dir():
            inside = (file for file in sorted(path.rglob("*")) if file.is_file())
            files = [file for file in inside if _is_data(file.relative_to(path))]
            if not files:
                raise InputError(f"{path}: the folder holds no files to read.")
            yield from find_sources(files, encoding)
        elif not path.exists():
            raise InputError(f"{path}: no such file or folder.")
        elif _is_zip(path):
            yield from _zip_members(path, encoding)
        else:
            yield Source(str(path), partial(path.open, "rb"), encoding)


def _is_data(relative: PurePath) -> bool:
    hidden = any(part.startswith((".", "__MACOSX")) for part in relative.parts)
    return not hidden and not _NOT_DATA.fullmatch(relative.name)


def _is_zip(path: Path) -> bool:
    if not path.is_file():  # a pipe can be read only once
        return False
    with path.open("rb") as stream:
        return stream.read(4) in (b"PK\x03\x04", b"PK\x05\x06")


def _zip_members(path: Path, encoding: str | None) -> Iterator[Source]:
    try:
        archive = zipfile.ZipFile(path)  # closes when the last of its sources is released
    except (zipfile.BadZipFile, NotImplementedError, UnicodeError) as error:
        raise InputError(f"{path}: the archive is damaged ({error}).") from error
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        raise InputError(f"{path}: an office document. Save it as CSV or plain text.")
    members = [m for m in archive.infolist() if not m.is_dir() and _is_data(PurePath(m.filename))]
    if not members:
        raise InputError(f"{path}: the archive holds no files to read.")
    if len(members) > MAX_ARCHIVE_FILES or sum(m.file_size for m in members) > MAX_FILE_BYTES:
        raise InputError(f"{path}: past the limit of 1 GiB or a million files. Unpack it first.")

    def open_member(member: zipfile.ZipInfo) -> Any:
        try:
            return archive.open(member)
        except RuntimeError as error:
            raise InputError(f"{path}: encrypted or oddly compressed. Unpack it first.") from error

    for member in sorted(members, key=lambda member: member.filename):
        yield Source(f"{path}/{member.filename}", partial(open_member, member), encoding)
