import bz2
import gzip
import io
import lzma
import tracemalloc
import zipfile

import pytest

from gru_tagger import InputError
from gru_tagger.corpus import read_corpus, read_texts, sources

COLUMNS = "Inés B-PER\nran O\n"


def pairs(*arguments, **options):
    return [(record.text, record.other_fields()) for record in read_texts(*arguments, **options)]


@pytest.mark.parametrize("compress", [gzip.compress, lzma.compress, bz2.compress])
def test_compressed_files(entities, compress):
    assert entities(compress(COLUMNS.encode())) == [("Inés", "PER")]
    with pytest.raises(InputError, match="damaged"):
        entities(compress(COLUMNS.encode())[:-9])


def test_archives_folders_and_lists(save):
    with zipfile.ZipFile("export.zip", "w") as archive:
        archive.writestr("me.conll", COLUMNS)
        archive.writestr("__MACOSX/._me.conll", b"\xff")
        archive.writestr("b/x.txt", "Lund")
        archive.writestr("b/x.ann", "T1\tLOC 0 4\tLund")
    save(COLUMNS, "folder/one.conll")
    save("About this data", "folder/README.md")
    paths = [document.path for document in read_corpus(["export.zip", "folder"])]
    assert paths == ["export.zip/b/x.ann", "export.zip/me.conll", "folder/one.conll"]


@pytest.mark.parametrize("read", [read_corpus, lambda *a, **k: list(read_texts(*a, **k))])
def test_other_encodings_need_the_option(save, read):
    path = save(("ran O\n" * 5000 + COLUMNS).encode("latin-1"))
    with pytest.raises(InputError, match=r"data:5001: .*--encoding"):
        read(path)
    assert "Inés" in read(path, encoding="latin-1")[0].text
    with pytest.raises(InputError, match="Unknown --encoding"):
        read(path, encoding="hex")


@pytest.mark.parametrize("limit", ["MAX_LINE_CHARACTERS", "MAX_FILE_BYTES"])
def test_input_past_a_limit_is_refused(entities, monkeypatch, limit):
    monkeypatch.setattr(sources, limit, 8)
    with pytest.raises(InputError, match="limit"):
        entities(gzip.compress(COLUMNS.encode()))


def test_plain_text_keeps_its_line_ends(save):
    path = save("\ufeff[1] One\r\n\r\nTwo\u2028more\r\n")
    assert pairs([path]) == [("[1] One\r\n\r\nTwo\u2028more\r\n", {"file": path})]
    assert [r.text for r in read_texts([path], lines=True)] == ["[1] One", "", "Two\u2028more"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a", '{"id": "1", "text": "One, two"}\n'),
        ("a.json", '[\n {"id": "1", "Text": "One, two"}\n]'),
        ("a.csv", 'id,text\n1,"One, two"\n'),
        ("a.csv", "Survey;\r\n\r\nid; TEXT\r\n1;One, two\r\n;\r\n"),
        ("a.tsv", "text\tid\nOne, two\t1\n"),
    ],
)
def test_other_fields_pass_through(save, name, content):
    assert pairs([save(content, name)]) == [("One, two", {"id": "1"})]


@pytest.mark.parametrize(("name", "content"), [("a.csv", "note\nHi\n"), ("a", '{"note": "Hi"}')])
def test_an_unusual_text_field_must_be_named(save, name, content):
    with pytest.raises(InputError, match=f"{name}:1: .*--text-field"):
        list(read_texts([save(content, name)]))
    assert pairs([name], text_field="note") == [("Hi", {})]


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b'{"text": "Hi", "n": 1}\n')))
    assert pairs([]) == [("Hi", {"n": 1})]


def test_json_lines_stream_in_constant_memory(save):
    path = save([{"text": "word " * 200}] * 3000)
    tracemalloc.start()
    count = sum(1 for _ in read_texts([path]))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 3000
    assert peak < 500_000
