import json

import pytest
from click.testing import CliRunner

from gru_tagger import Document, Entity, InputError
from gru_tagger.annotating import opinions
from gru_tagger.annotating.consistency import Consistency
from gru_tagger.cli import audit as audit_command
from gru_tagger.cli import main


def run(*arguments):
    return CliRunner().invoke(main, ["audit", *map(str, arguments)], catch_exceptions=False)


def riga(text, label="PORT"):
    at = text.lower().index("riga")
    return Document(text, (Entity(at, at + 4, label, text[at : at + 4]),))


@pytest.mark.slow
def test_planted_mistakes_come_first_with_their_lines(harbour_file, tmp_path):
    lines = harbour_file.read_text().replace("\t", " ").strip().splitlines()
    bergen = len(lines) + 3  # its line in the first of these, counted from 0
    for day in ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]:
        lines += ["", "It O", "reached O", "Bergen B-PORT", "late O", f"{day} O", ". O"]
    dropped, relabelled, widened = bergen, bergen + 7, bergen + 14
    lines[dropped], lines[relabelled], lines[widened + 1] = (
        "Bergen O",
        "Bergen B-PROT",
        "late I-PORT",
    )
    spoiled = tmp_path / "spoiled.conll"
    # As one document, which has to be cut to be cross-validated.
    spoiled.write_text("\n".join(["-DOCSTART- O", "", *lines]))

    findings = json.loads(run(spoiled, "--json").stdout)["findings"]
    top = {(each["line"] - 3, each["kind"]) for each in findings[:6]}
    assert top >= {(dropped, "missed"), (relabelled, "wrong_label"), (widened, "wrong_boundary")}
    assert [each["score"] for each in findings] == sorted(e["score"] for e in findings)[::-1]
    for each in findings:
        assert each["path"] == str(spoiled)
        assert (each["annotated"] or each["suggested"])["text"].split()[0] in each["context"]


def test_copies_share_a_fold_and_every_fold_has_entities():
    documents = [riga(f"Riga {n}") for n in range(3)] + [Document(f"no {n}") for n in range(40)]
    for seed in range(10):
        folds = opinions._folds([*documents, riga("RIGA  0")], seed)
        assert sorted(folds[:3]) == [0, 1, 2] and folds[-1] == folds[0]
    with pytest.raises(InputError, match="at least 3"):
        opinions._folds(documents[1:], 0)


def test_support_is_the_share_of_other_occurrences_that_are_marked_alike():
    corpus = [riga("to Riga"), riga("RIGA, at last"), riga("the Riga", "VESSEL"), Document("riga")]
    port, vessel = corpus[0].entities[0], corpus[2].entities[0]
    consistency = Consistency(corpus, [port])
    assert consistency.support(port, is_annotated=True) == 1 / 4
    assert consistency.support(port, is_annotated=False) == 2 / 4
    assert consistency.support(vessel, is_annotated=True) == 0


def test_text_is_escaped_and_cut_at_the_count(harbour_file, monkeypatch):
    from gru_tagger.annotating.auditing import Finding
    from gru_tagger.evaluation.mistakes import Kind

    document = Document("to Riga \x1b[2J", path="a.jsonl", line=7)
    finding = Finding(0.9, Kind.MISSED, document, None, Entity(3, 7, "PORT", "Riga"))
    monkeypatch.setattr("gru_tagger.annotating.auditing.audit", lambda *_: [finding] * 3)
    monkeypatch.setattr(audit_command, "_SHOWN", 1)
    assert run(harbour_file, "--init", "none").stdout.splitlines() == [
        "a.jsonl:7: missed: marks nothing, where the model finds [Riga PORT]",
        "    to Riga \\x1b[2J",
        "and 2 less likely ones; see --count and --json",
    ]


def test_a_name_in_unannotated_text_is_no_evidence():
    corpus = [riga("to Riga"), riga("from Riga"), Document("Riga Riga", unannotated=((0, 9),))]
    port = corpus[0].entities[0]
    assert Consistency(corpus, [port]).support(port, is_annotated=True) == 1 / 2
