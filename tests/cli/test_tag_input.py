"""What `tag` reads, and what it does with input that is bad."""

import bz2
import csv
import gzip
import io
import json
import random
import tarfile
import tracemalloc
import zipfile
from pathlib import Path

import pytest

from gru_tagger.corpus import read_texts, text_records, texts
from gru_tagger.corpus.json_values import json_records_or_errors
from gru_tagger.errors import InputError

GOOD = '{"text": "Ada"}\n'


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def texts_of(result):
    return [record["text"] for record in records(result)]


def zipped(*names):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name in names:
            archive.writestr(name, "Ada")
    return data.getvalue()


def tarred():
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.txt"))
    return data.getvalue()


def test_every_file_of_a_folder_is_a_record_that_names_it(stub_tag, write):
    names = ["README", "a.txt", "b.md", "deep/license.txt"]
    for name in [*names, ".git/config", "Thumbs.db"]:
        write(f"in/{name}", "Ada")
    assert [r["file"] for r in records(stub_tag("in"))] == [f"in/{name}" for name in names]
    write("in.zip", zipped(*names, ".hidden"))
    assert [r["file"] for r in records(stub_tag("in.zip"))] == [f"in.zip/{n}" for n in names]


def test_links_are_followed_once_and_a_broken_one_is_reported(stub_tag, write):
    write("elsewhere/a.txt", "Ada")
    Path("in").mkdir()
    for name, target in {"linked": "../elsewhere", "loop": ".", "old": "gone"}.items():
        Path("in", name).symlink_to(target)
    result = stub_tag("in")
    assert [r["file"] for r in records(result)] == ["in/linked/a.txt"]
    assert "in/old: no such file" in result.stderr


def test_a_line_says_which_it_is(stub_tag, write):
    found = records(stub_tag(write("a.txt", "Ada\n\nBo\n"), "--lines"))
    assert [(r["file"], r["line"]) for r in found] == [("a.txt", 1), ("a.txt", 2), ("a.txt", 3)]


def test_bad_files_are_named_and_can_be_skipped(stub_tag, write):
    write("in/a.txt", "Ada")
    write("in/b.pdf", b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n")
    write("in/c.txt", "One\nInés".encode("cp1252"))
    write("in/d.xlsx", zipped("[Content_Types].xml", "xl/workbook.xml"))
    write("in/e.txt", "Bo")
    result = stub_tag("in")
    assert (result.exit_code, texts_of(result)) == (2, ["Ada"])
    assert "in/b.pdf: this is a PDF" in result.stderr
    result = stub_tag("in", "--skip-bad")
    assert (result.exit_code, texts_of(result)) == (0, ["Ada", "Bo"])
    for said in ("in/b.pdf: ", "in/c.txt:2: not utf-8", "in/d.xlsx: ", "skipped 3 bad"):
        assert said in result.stderr


def test_skipping_everything_is_no_success(stub_tag, write):
    write("out", "old")
    assert stub_tag(write("a.jsonl", "{]\n"), "--skip-bad", "--out", "out").exit_code == 2
    assert Path("out").read_text() == "old"


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"%PDF-1.4\nonly ASCII", "a PDF"),
        (zipped("[Content_Types].xml", "word/document.xml"), "a Word document"),
        (zipped("[Content_Types].xml", "xl/workbook.xml"), "an Excel workbook"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "a Word, Excel"),
        (b"{\\rtf1\\ansi Ada}", "an RTF"),
        (b"\x89PNG\r\n\x1a\n", "an image"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF", "an image"),
        (tarred(), "a tar archive"),
        (gzip.compress(zipped("a.txt")), "a zip archive"),
        (random.Random(0).randbytes(4000), "binary data"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("name", ["tag", "convert", "inspect"])
def test_a_file_that_is_not_text_is_named_as_such(stub_tag, run, write, name, content, kind):
    result = run(name, write("file", content))
    assert f"file: this is {kind}" in result.stderr and "encoding" not in result.stderr


def test_utf16_is_one_bad_file_until_it_is_named(stub_tag, write):
    write("a.txt", "Ada\nBo\n".encode("utf-16"))
    result = stub_tag("a.txt", "--lines", "--skip-bad")
    assert not result.stdout and "--encoding" in result.stderr
    assert texts_of(stub_tag("a.txt", "--lines", "--encoding", "utf-16")) == ["Ada", "Bo"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\nAda\nInés\nBo\n"),
        ("a.jsonl", '\n{"text": "Ada"}\n{"text": "Inés"}\n{"text": "Bo"}\n'),
        ("a.csv", 'text\nAda\n"Inés\nran"\nBo\n'),
    ],
)
def test_a_stray_byte_costs_only_its_record(stub_tag, write, name, content):
    result = stub_tag(write(name, content.encode("latin-1")), "--lines", "--skip-bad")
    assert list(filter(None, texts_of(result))) == ["Ada", "Bo"]
    assert f"{name}:3: not utf-8" in result.stderr


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"content": "Ada moved to Oslo.", "data": "2024-01-05"}'),
        ("a.jsonl", '{"content": null, "data": "2024-01-05"}'),
        ("a.csv", "content,data\nAda moved to Oslo.,2024-01-05"),
    ],
)
def test_no_guess_between_several_fields(stub_tag, write, name, content):
    assert (
        "several fields could be the text: 'content', 'data'"
        in stub_tag(write(name, content)).stderr
    )


@pytest.mark.parametrize(
    ("field", "record"),
    [
        ("msg.body", {"msg": {"body": "Ada", "id": 1}, "msg_body": "no"}),
        ("msg.1.body", {"msg": [{"body": "no"}, {"body": "Ada"}]}),
        ("msg.body", {"msg.body": "Ada"}),
    ],
)
def test_a_nested_field_is_tagged(stub_tag, write, field, record):
    (found,) = records(stub_tag(write("a.jsonl", json.dumps(record)), "--text-field", field))
    assert found == record | {"text": "Ada", "entities": found["entities"][:1]}


@pytest.mark.filterwarnings("error")
def test_a_record_with_no_text_gives_one_error(stub_tag, write):
    result = stub_tag(write("a.jsonl", '{"id": 1}\n' * 2))
    assert result.stderr.startswith("Error: a.jsonl:1: found no text")
    assert result.stderr.count("\n") == 1


def test_stray_quotes_in_tsv_never_merge_rows(stub_tag, write):
    rows = ['"Great screen', "Fine", 'It measures 15"']
    write("a.tsv", "id\ttext\n" + "".join(f"{i}\t{text}\n" for i, text in enumerate(rows)))
    result = stub_tag("a.tsv")
    assert not result.stdout and "a.tsv:2: lines 2 to 4" in result.stderr
    assert texts_of(stub_tag("a.tsv", "--input-format", "tsv")) == rows
    assert len(records(stub_tag("a.tsv", "--input-format", "csv"))) == 1


@pytest.mark.parametrize(
    "content", ['text\n"Great\nFine\n15"\n', 'id\ttext\tnote\n1\t"Great\n2\tFine\n3\t15"\tok\n']
)
def test_nor_do_they_in_a_lone_column_or_among_short_rows(stub_tag, write, content):
    assert "a.tsv:2: lines 2 to 4" in stub_tag(write("a.tsv", content)).stderr


def test_tsv_is_read_with_or_without_quoting_where_only_one_fits(stub_tag, write):
    write("a.tsv", 'id\ttext\n1\t"Hi," he said\n2\t"One\ntwo"\n3\t"Open\n4\tEnd\n')
    assert texts_of(stub_tag("a.tsv")) == ['"Hi," he said', "One\ntwo", '"Open', "End"]


def test_an_open_quote_in_csv_costs_only_its_row(stub_tag, write):
    write("a.csv", 'id,text\n1,"Open\n2,Two\n3,"Three"\n4,a,b\n5,Five\n')
    result = stub_tag("a.csv", "--skip-bad")
    assert texts_of(result) == ["Two", "Three", "Five"]
    assert "a.csv:2: a quotation" in result.stderr and "a.csv:5: 3 cells" in result.stderr


@pytest.mark.parametrize(
    "content",
    [
        "kind,note\nletter,Ada\ndocument,Bo\nmemo,Cy\n",
        "kind\nletter\ndocument\nmemo\n",
        ",kind\n0,document\n1,memo\n",
    ],
)
def test_a_cell_is_not_taken_for_the_header(stub_tag, write, content):
    result = stub_tag(write("a.csv", content))
    assert not result.stdout and "a.csv:1: " in result.stderr and "--text-field" in result.stderr


def test_a_title_above_the_header_gets_a_note(stub_tag, write):
    result = stub_tag(write("a.csv", "Survey,\nid,text\n1,Ada\n"))
    assert texts_of(result) == ["Ada"] and "a.csv:2: passed over" in result.stderr


def test_an_empty_cell_of_a_lone_column_is_a_record(stub_tag, write):
    assert texts_of(stub_tag(write("a.csv", 'text\nAda\n""\nBo\n'))) == ["Ada", "", "Bo"]


@pytest.mark.parametrize("delimiter", ",;\t")
def test_any_table_that_the_csv_module_writes_is_read_back(write, delimiter):
    rng, table = random.Random(0), io.StringIO()
    pieces = ["Ada", " é", '"', ",", ";", "\n", "\r\n"]
    rows = [[str(i), "x" + "".join(rng.choices(pieces, k=5))] for i in range(300)]
    csv.writer(table, delimiter=delimiter).writerows([["id", "text"], *rows])
    found = read_texts(write("a.csv", table.getvalue()))
    assert [[record.fields["id"], record.text] for record in found] == rows


def test_a_long_cell_leaves_the_csv_modules_limit_alone(write):
    assert [len(r.text) for r in read_texts(write("a.csv", "text\n" + "x" * 200_000))] == [200_000]
    assert csv.field_size_limit() == 131_072


def test_results_before_a_cut_line_come_out(stub_tag, write):
    write("a.jsonl", GOOD * 1000 + '{"text": "Ad\n' + GOOD * 5)
    result = stub_tag("a.jsonl")
    assert (result.exit_code, len(records(result))) == (2, 1000)
    assert "a.jsonl:1001: not valid JSON" in result.stderr
    assert len(records(stub_tag("a.jsonl", "--skip-bad"))) == 1005


@pytest.mark.parametrize(("before", "after"), [(0, 1), (0, 30), (1, 0), (1, 1), (2, 30)])
def test_a_line_cut_anywhere_costs_only_itself(stub_tag, write, before, after):
    line = '{"text": "A \\"b\\"", "n": [1, {"c": null}]}'
    for cut in range(1, len(line)):
        write("a.jsonl", GOOD * before + line[:cut] + "\n" + GOOD * after)
        result = stub_tag("a.jsonl", "--skip-bad")
        assert texts_of(result) == ["Ada"] * (before + after), cut
        assert f"a.jsonl:{before + 1}: " in result.stderr, cut


@pytest.mark.parametrize("start", [[GOOD, '{"text": "Ad\n'], ['{"text":\n'], ["{'a': 1}\n"] * 99])
def test_a_bad_line_is_reported_without_reading_on(start):
    lines = iter(start + [GOOD] * 1000)
    found = json_records_or_errors(lines, "a", lambda text, line: None)
    assert "not valid JSON" in next(str(x) for _, x in found if isinstance(x, InputError))
    assert len(list(lines)) > 950


def test_json_on_a_pipe_is_not_taken_for_text_when_its_first_line_is_cut(stub_tag):
    assert texts_of(stub_tag("--skip-bad", input='{"text": "B\n' + GOOD)) == ["Ada"]


def test_skipping_says_when_it_costs_the_rest_of_a_file(stub_tag, write):
    write("a.json", '[\n {"text": "Ada"},\n {"text": Bo},\n {"text": "Cy"}\n]')
    result = stub_tag("a.json", "--skip-bad")
    assert texts_of(result) == ["Ada"]
    assert "a.json:3: not valid JSON (Expecting value). The rest of the file" in result.stderr


def test_text_is_refused_on_passing_the_limit(stub_tag, write, monkeypatch):
    for module in (texts, text_records):
        monkeypatch.setattr(module, "MAX_CHARACTERS", 1000)
    write("a.txt.gz", gzip.compress(b"Ada ran.\n" * 3_000_000, 1))
    tracemalloc.start()
    result = stub_tag("a.txt.gz")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert "a.txt.gz: the text is longer than the limit" in result.stderr and peak < 5_000_000
    write("a.jsonl", json.dumps({"text": "x" * 1001}) + "\n" + GOOD)
    assert texts_of(stub_tag("a.jsonl", "--skip-bad")) == ["Ada"]


@pytest.mark.parametrize("level", [1, 5, 9])
def test_bzip2_of_any_block_size(stub_tag, write, level):
    assert texts_of(stub_tag(write("a.bz2", bz2.compress(b"Ada", level)))) == ["Ada"]
