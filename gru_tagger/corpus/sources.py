"""Finding the files in folders and archives, and turning their bytes into text."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path, PurePath
from typing import Any, TextIO

from gru_tagger.corpus.options import PathName
from gru_tagger.corpus.signatures import check_is_archive, check_is_text
from gru_tagger.errors import InputError

MAX_LINE_CHARACTERS = 100_000_000
MAX_FILE_BYTES = 1 << 30
MAX_ARCHIVE_FILES = 1_000_000
STANDARD_INPUT = "<stdin>"

_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"\xfd7zXZ\0": lzma.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,  # a block size, then a block or the end
}
_DAMAGE = (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error, zipfile.BadZipFile)
_HIDDEN = re.compile(r"\..*|__MACOSX|thumbs\.db|desktop\.ini", re.I | re.S)
_NOT_ANNOTATIONS = re.compile(r"(readme|licen[cs]e|copying|changelog)(\.\w+)?|.*\.(md|conf)", re.I)


@dataclass(frozen=True)
class Source:
    """One file, on disk, in an archive or on standard input, and perhaps compressed."""

    name: str
    open_bytes: Callable[[], AbstractContextManager[Any]]
    encoding: str | None = None
    encoding_remedy: str = "Name its encoding with --encoding, such as latin-1, cp1252 or utf-16."

    @property
    def plain_name(self) -> str:
        """The name without a compressor's extension, and with its own in lower case."""
        name = re.sub(r"\.(gz|xz|bz2)$", "", self.name, flags=re.I)
        suffix = PurePath(name).suffix
        return name.removesuffix(suffix) + suffix.lower()

    @property
    def suffix(self) -> str:
        return PurePath(self.plain_name).suffix

    def read_bytes(self) -> bytes:
        """The whole content, which need not be text."""
        with self._open(as_text=False) as stream:
            return bytes(self._all_of(stream))

    def _all_of(self, stream: Any) -> bytearray:
        data = bytearray()
        while block := stream.read(1 << 22):
            data += block
            if len(data) > MAX_FILE_BYTES:
                raise InputError(f"{self.name}: larger than the limit of 1 GiB. Split it.")
        return data

    def read(self) -> str:
        """The whole text, with its line ends as they are."""
        with self._open() as stream:
            data = self._all_of(stream)
        try:
            return data.decode(self._codec).removeprefix("\ufeff")
        except UnicodeError as error:
            raise self._undecodable(1 + _lines_before(error)) from error

    @contextmanager
    def open_text(self) -> Iterator[TextIO]:
        """The text as a stream, with its line ends and byte-order mark as they are.

        A byte that does not decode costs only its own record: give each to `check_decoded`.
        """
        with self._open() as stream:
            text = io.TextIOWrapper(stream, self._codec, "surrogateescape", newline="")
            try:
                yield text
            except UnicodeError as error:
                raise self._undecodable(None) from error
            finally:
                if not stream.closed:
                    text.detach()  # or it would close standard input

    def lines_of(self, text: TextIO) -> Iterator[str]:
        """The lines of `open_text` with their ends, one at a time."""
        for number, line in enumerate(iter(partial(text.readline, MAX_LINE_CHARACTERS + 1), ""), 1):
            if len(line) > MAX_LINE_CHARACTERS:
                raise self._too_long(number)
            yield line if number > 1 else line.removeprefix("\ufeff")

    def check_decoded(self, text: str, line: int) -> None:
        """Refuses a piece of `open_text`, starting on that line, in which a byte did not decode."""
        if not text.isascii():
            try:
                text.encode()
            except UnicodeEncodeError as error:
                raise self._undecodable(line + text.count("\n", 0, error.start)) from error

    def read_lines(self) -> list[str]:
        """All lines without their ends: several times faster than `lines`."""
        text = self.read()
        for line_end in ("\r\r\n", "\r\n", "\r"):  # the first is Python's csv module on Windows
            text = text.replace(line_end, "\n")
        lines = text.split("\n")
        longest = max(lines, key=len)
        if len(longest) > MAX_LINE_CHARACTERS:
            raise self._too_long(lines.index(longest) + 1)
        return lines

    @property
    def _codec(self) -> str:
        return self.encoding or "utf-8"

    @contextmanager
    def _open(self, as_text: bool = True) -> Iterator[Any]:
        try:
            with self.open_bytes() as stream:
                head = _head(stream)
                openers = (o for magic, o in _DECOMPRESSORS.items() if re.match(magic, head))
                with next(openers, nullcontext)(stream) as plain:
                    if as_text:
                        self._check_head(_head(plain))
                    yield plain
        except _DAMAGE as error:
            raise InputError(f"{self.name}: the compressed data is damaged ({error}).") from error
        except OSError as error:
            raise _unreadable(self.name, error) from error

    def _check_head(self, head: bytes) -> None:
        check_is_text(head, self.name, self._codec)
        # Its later lines would pass for UTF-8, full of NULs.
        if self.encoding is None and head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise self._undecodable(1)

    def _undecodable(self, line: int | None) -> InputError:
        return InputError(
            f"{self.name}{f':{line}' if line else ''}: not {self._codec} text. "
            + self.encoding_remedy
        )

    def _too_long(self, line: int) -> InputError:
        return InputError(
            f"{self.name}:{line}: the line is longer than the limit of "
            f"{MAX_LINE_CHARACTERS:,} characters. Write one record a line."
        )


def _head(stream: Any) -> bytes:
    return stream.peek(512) if hasattr(stream, "peek") else b""


def _lines_before(error: UnicodeError) -> int:
    return error.object.count(b"\n", 0, error.start) if isinstance(error, UnicodeDecodeError) else 0


def _unreadable(name: object, error: OSError) -> InputError:
    return InputError(f"{name}: {error.strerror or error}.")


def find_sources(paths: Iterable[PathName], encoding: str | None = None) -> Iterator[Source]:
    """The files that paths stand for, in order, less a data set's READMEs and the like.

    "-" is standard input.
    """
    for found in _Finder(encoding, lambda name: not _NOT_ANNOTATIONS.fullmatch(name)).find(paths):
        if isinstance(found, InputError):
            raise found
        yield found


def find_all_sources(
    paths: Iterable[PathName], encoding: str | None = None
) -> Iterator[Source | InputError]:
    """Every file that is not hidden, and an error in the place of what cannot be listed."""
    return _Finder(encoding, lambda name: True).find(paths)


@dataclass(frozen=True)
class _Finder:
    """Lists folders and archives, keeping the files whose names are `wanted`."""

    encoding: str | None
    wanted: Callable[[str], bool]

    def find(self, paths: Iterable[PathName]) -> Iterator[Source | InputError]:
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except LookupError as error:
            raise InputError(
                f"Unknown --encoding {self.encoding!r}. Try utf-8 or latin-1."
            ) from error
        for given in paths:
            if str(given) == "-":
                yield Source(STANDARD_INPUT, _open_standard_input, self.encoding)
                continue
            found = self._at(Path(given), frozenset())
            yield next(found, InputError(f"{Path(given)}: the folder holds no files to read."))
            yield from found

    def _at(self, path: Path, above: frozenset[Path]) -> Iterator[Source | InputError]:
        try:
            if path.is_dir():
                if (folder := path.resolve()) not in above:  # a link may lead in a circle
                    for inner in filter(self._is_listed, sorted(path.iterdir())):
                        yield from self._at(inner, above | {folder})
            elif not path.exists():
                yield InputError(f"{path}: no such file or folder.")
            elif _is_zip(path):
                yield from self._zip_members(path)
            else:
                yield Source(str(path), partial(path.open, "rb"), self.encoding)
        except OSError as error:
            yield _unreadable(path, error)
        except InputError as error:
            yield error

    def _is_listed(self, path: Path) -> bool:
        if _HIDDEN.fullmatch(path.name):
            return False
        if path.is_file():  # `tag . > out.jsonl` must not read what it writes
            return self.wanted(path.name) and not is_standard_output(path)
        return path.is_dir() or not path.exists()  # a broken link is reported

    def _zip_members(self, path: Path) -> Iterator[Source]:
        try:
            archive = zipfile.ZipFile(path)  # closes when the last of its sources is released
        except (zipfile.BadZipFile, NotImplementedError, UnicodeError) as error:
            raise InputError(f"{path}: the archive is damaged ({error}).") from error
        check_is_archive(archive.namelist(), str(path))
        members = [member for member in archive.infolist() if self._is_listed_member(member)]
        if not members:
            raise InputError(f"{path}: the archive holds no files to read.")
        if len(members) > MAX_ARCHIVE_FILES or sum(m.file_size for m in members) > MAX_FILE_BYTES:
            raise InputError(
                f"{path}: past the limit of 1 GiB or a million files. Unpack it first."
            )

        def open_member(member: zipfile.ZipInfo) -> Any:
            try:
                return archive.open(member)
            except RuntimeError as error:
                raise InputError(
                    f"{path}: encrypted or oddly compressed. Unpack it first."
                ) from error

        for member in sorted(members, key=lambda member: member.filename):
            yield Source(f"{path}/{member.filename}", partial(open_member, member), self.encoding)

    def _is_listed_member(self, member: zipfile.ZipInfo) -> bool:
        path = PurePath(member.filename)
        is_hidden = any(map(_HIDDEN.fullmatch, path.parts))
        return not member.is_dir() and not is_hidden and self.wanted(path.name)


def is_standard_output(path: Path) -> bool:
    """Whether standard output is redirected to this file."""
    with suppress(OSError):
        return path.is_file() and os.path.samestat(path.stat(), os.fstat(1))
    return False


def _open_standard_input() -> AbstractContextManager[Any]:
    return nullcontext(_own_input_buffer() if sys.stdin is sys.__stdin__ else sys.stdin.buffer)


@cache
def _own_input_buffer() -> Any:
    """Python aborts at exit if a thread is still waiting on `sys.stdin.buffer`."""
    return open(0, "rb", closefd=False)


def _is_zip(path: Path) -> bool:
    if not path.is_file():  # a pipe can be read only once
        return False
    with path.open("rb") as stream:
        return stream.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
