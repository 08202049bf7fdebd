"""Naming a file that is not text by its first bytes, so that nobody blames its encoding."""

import codecs
import re
from collections.abc import Collection

from gru_tagger.errors import InputError

_AS_TEXT = "Save it as plain text."
_AS_TABLE = "Save it as CSV or JSON Lines."
_UNPACK = "Unpack it first."
_NOT_TEXT = "Give a file of text."

_SIGNATURES = {
    rb"%PDF-\d": ("a PDF document", "Extract its text first, as with pdftotext."),
    rb"\{\\rtf\d": ("an RTF document", _AS_TEXT),
    rb"\xd0\xcf\x11\xe0": ("a Word, Excel or Outlook file", "Save it as plain text or CSV."),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP": ("an image", _NOT_TEXT),
    rb"\0...ftyp(heic|avif|mif1)": ("an image", _NOT_TEXT),
    rb"\0...ftyp|RIFF....(WAVE|AVI )|ID3[\x02-\x04]|OggS\0|fLaC\0": ("audio or video", _NOT_TEXT),
    rb"PAR1\x15": ("a Parquet file", _AS_TABLE),
    rb"ARROW1\0|\xff\xff\xff\xff": ("an Arrow file", _AS_TABLE),
    rb"SQLite format 3\0": ("an SQLite database", _AS_TABLE),
    rb"\x80[\x02-\x05]": ("a Python pickle", _AS_TABLE),
    rb"PK\x03\x04": (
        "a zip archive or office document",
        "Unpack it, or save it as plain text or CSV.",
    ),
    rb".{257}ustar(\0|  \0)": ("a tar archive", _UNPACK),
    rb"7z\xbc\xaf|Rar!\x1a": ("a 7z or RAR archive", _UNPACK),
    rb"\x28\xb5\x2f\xfd": ("a Zstandard file", _UNPACK),
}
_KINDS = [(re.compile(signature, re.S), kind) for signature, kind in _SIGNATURES.items()]
_ZIPPED_KINDS = {
    "xl/workbook.xml": ("an Excel workbook", "Save it as CSV."),
    "word/document.xml": ("a Word document", _AS_TEXT),
    "ppt/presentation.xml": ("a PowerPoint presentation", _AS_TEXT),
    "META-INF/container.xml": ("an EPUB book", _AS_TEXT),
    "[Content_Types].xml": ("an office document", "Save it as plain text or CSV."),
    "mimetype": ("an office document", "Save it as plain text or CSV."),
}


def check_is_text(head: bytes, name: str, encoding: str) -> None:
    """Refuses a file whose first bytes show that no encoding would make it text."""
    for signature, kind in _KINDS:
        if signature.match(head):
            raise _not_read(name, *kind)
    if b"\0" in head and not head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = head.decode(encoding, "replace")[:-1]  # the last character may be cut
        if "\0" in text and "\ufffd" in text:
            raise _not_read(name, "binary data", _NOT_TEXT)


def check_is_archive(members: Collection[str], name: str) -> None:
    """Refuses a zip file whose members are the parts of one document."""
    for member, kind in _ZIPPED_KINDS.items():
        if member in members:
            raise _not_read(name, *kind)


def _not_read(name: str, kind: str, remedy: str) -> InputError:
    return InputError(f"{name}: this is {kind}, which is not read. {remedy}")
