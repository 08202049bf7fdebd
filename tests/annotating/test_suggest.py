import json
import random
from itertools import chain, repeat

import pytest
from click.testing import CliRunner

import gru_tagger
from gru_tagger.annotating import suggesting
from gru_tagger.annotating.near_duplicates import are_alike, novel
from gru_tagger.cli import main
from gru_tagger.corpus import TextRecord, format_document

STRANGE = "Qwyx Zorblat unloaded Vrrk beside Plimsoll Yaddle"
OTHER = "at dawn Mr Oozle of Frimpton sold jute to Xanadu"


@pytest.fixture
def suggest(small_folder, small_tagger, monkeypatch):
    monkeypatch.setattr("gru_tagger.cli.suggest.load_tagger", lambda _: small_tagger)

    def run(records, *options):
        lines = "".join(json.dumps(record) + "\n" for record in records)
        arguments = ["suggest", "--model", str(small_folder), *map(str, options)]
        return CliRunner().invoke(main, arguments, input=lines, catch_exceptions=False)

    return run


def texts_of(result):
    assert result.exit_code == 0, result.output
    return [json.loads(line)["text"] for line in result.stdout.splitlines()]


@pytest.mark.parametrize("seed", range(20))
def test_the_index_finds_the_near_duplicates_that_comparing_all_pairs_does(seed):
    chance = random.Random(seed)
    sets = [frozenset(chance.sample("abcdefghijkl", chance.randint(1, 12))) for _ in range(80)]
    kept, expected = sets[:5], []
    for index, words in enumerate(sets[5:]):
        if not any(are_alike(words, other) for other in kept):
            kept.append(words)
            expected.append(index)
    assert list(novel(sets[5:], sets[:5])) == expected


def test_what_the_model_has_not_learned_comes_first_tagged_and_with_its_fields(
    suggest, harbour, small_tagger
):
    texts = [*(document.text for document in harbour), STRANGE, ""]
    result = suggest([{"id": n, "text": text} for n, text in enumerate(texts)], "--count", 5)
    first, *rest = map(json.loads, result.stdout.splitlines())
    assert (first["id"], first["text"], len(rest)) == (100, STRANGE, 4)
    for record in (first, *rest):
        (expected,) = small_tagger.predict([record["text"]])
        assert [e["text"] for e in record["entities"]] == [e.text for e in expected]


def test_doubt_counts_where_no_entity_is_found(small_tagger, harbour):
    sure = next(d.text for d in harbour if not d.entities)
    words = STRANGE.lower().split()
    tried = [" ".join(random.Random(seed).sample(words, 5)) for seed in range(50)]
    unsure = next(t for t, e in zip(tried, small_tagger.predict(tried), strict=True) if not e)
    records = [TextRecord(text, {}) for text in (sure, unsure)]
    assert suggesting.suggest(small_tagger.pipeline, records, 1, [])[0].text == unsure


def test_a_flood_of_near_duplicates_gives_one_and_crowds_out_nothing(small_tagger, harbour):
    flood = (f"{text} {number}" for number, text in enumerate(repeat(STRANGE, 6000)))
    records = (TextRecord(text, {}) for text in chain([harbour[0].text], flood, [OTHER]))
    chosen = [record.text for record in suggesting.suggest(small_tagger.pipeline, records, 10, [])]
    assert len(chosen) == 3 and {OTHER, harbour[0].text} < set(chosen)


@pytest.mark.parametrize(
    ("fields", "is_labelled"),
    [
        ({"label": [[0, 4, "PORT"]]}, True),
        ({"spans": [{"start": 0, "end": 4, "label": "PORT"}]}, True),
        ({"entities": [{"start": 0, "end": 4, "label": "PORT", "score": 0.6}]}, False),
        ({"answer": "accept", "spans": []}, True),
        ({"annotations": [{"result": []}]}, True),
        ({"teacher": "bert", "entities": [{"start": 0, "end": 4, "label": "PORT"}]}, False),
        ({"teacher": "bert", "label": [[0, 4, "PORT"]]}, True),
        ({"label": [], "labels": ["news"]}, False),
    ],
)
def test_a_record_with_spans_and_its_copies_are_passed_over(suggest, fields, is_labelled):
    result = suggest([{"text": STRANGE.upper()}, {"text": OTHER}, {"text": STRANGE} | fields])
    assert len(texts_of(result)) == 2 - is_labelled
    assert ("is annotated" in result.stderr) == is_labelled


def test_texts_of_labelled_files_are_passed_over_however_they_are_tokenized(suggest, tmp_path):
    gold = tmp_path / "gold.conll"
    gold.write_text("".join(f"{word} B-PORT\n" for word in [*STRANGE.split(), "!"]))
    result = suggest([{"text": STRANGE + "!"}, {"text": OTHER}], "--labelled", gold)
    assert texts_of(result) == [OTHER] and "chose 1 of the 2" in result.stderr


def test_the_doccano_file_reads_back_as_annotations(suggest, harbour, tmp_path):
    out, records = tmp_path / "next.jsonl", [{"text": f"🙂 {d.text}"} for d in harbour[:9]]
    assert suggest(records, "--format", "doccano", "--out", out, "--count", 4).exit_code == 0
    corpus = gru_tagger.read_corpus(out)
    names = {entity.text for document in harbour for entity in document.entities}
    assert len(corpus) == 4 and {e.text for d in corpus for e in d.entities} & names


def test_corrections_win_over_the_spans_that_a_record_came_with(tmp_path):
    old = {"spans": [{"start": 4, "end": 8, "label": "OLD"}]}
    document = gru_tagger.Document("Ada went", (gru_tagger.Entity(0, 3, "PER", "Ada"),))
    (tmp_path / "next.jsonl").write_text(format_document(document, "doccano", fields=old))
    assert gru_tagger.read_corpus(tmp_path / "next.jsonl").labels == ["PER"]


def test_a_sentence_of_a_labelled_paragraph_is_passed_over(suggest, tmp_path):
    gold = tmp_path / "gold.jsonl"
    text = f"{OTHER}. {STRANGE}. And that was all that anyone on the quay had heard of it."
    gold.write_text(json.dumps({"text": text, "label": [[0, 2, "PORT"]]}))
    records = [{"text": STRANGE}, {"text": "Something else"}]
    assert texts_of(suggest(records, "--labelled", gold)) == ["Something else"]


def test_a_bad_record_ends_the_run_and_writes_nothing(suggest, tmp_path):
    out = tmp_path / "next.jsonl"
    result = suggest([{"text": OTHER}, {"title": 3}], "--out", out)
    assert result.exit_code == 2 and ":2" in result.stderr and not out.exists()
    assert texts_of(suggest([{"text": OTHER}, {"title": 3}], "--skip-bad")) == [OTHER]
