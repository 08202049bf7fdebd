import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gru_tagger import InputError
from gru_tagger.rules.reading import read_rules
from gru_tagger.rules.rule import Rule, as_json_lines

NAMES = [("PRODUCT", "Dune Runner 4", False, False), ("ORG", "Müller, Inc.", False, False)]


@pytest.fixture
def read(tmp_path):
    def from_file(content, name="rules.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return [rule[:4] for rule in read_rules(tmp_path / name)]

    return from_file


@pytest.mark.parametrize(
    "content",
    [
        'Dune Runner 4,PRODUCT\n"Müller, Inc.",ORG\n',
        'name,label\nDune Runner 4,PRODUCT\n"Müller, Inc.",ORG',
        "Product;Type\nDune Runner 4;PRODUCT\nMüller, Inc.;ORG\n",
        "Text;Name;Category;Label;Case Qty\na;Dune Runner 4;Shoes;PRODUCT;6\nb;Müller, Inc.;;ORG;",
        "entity;label;regex\nDune Runner 4;PRODUCT;false\nMüller, Inc.;ORG;no\n",
        "Dune Runner 4;PRODUCT\nMüller, Inc.;ORG\n",
        "Dune Runner 4\tPRODUCT\r\n\r\nMüller, Inc.\tORG\r\n",
        "\ufeffCatalogue;;\n;;\nSKU;Label;NAME\n1;PRODUCT;Dune Runner 4\n;;\n2;ORG;Müller, Inc.\n",
        'Name , Label\rDune Runner 4 , PRODUCT\rName,Label\r"Müller, Inc.", ORG\r',
        '{"label":"PRODUCT","pattern":"Dune Runner 4","id":"d4"}\n\n'
        '{"Label":"ORG","Pattern":"Müller, Inc."}\n',
        '[\n {"label":"PRODUCT","pattern":"Dune Runner 4"},\n'
        ' {"label":"ORG","pattern":"Müller, Inc."}\n]',
    ],
)
def test_files_as_people_save_them(read, content):
    assert read(content) == NAMES


def test_a_table_may_hold_expressions_and_say_which_rules_ignore_case(read):
    table = "name,regex,label,Ignore case\nacme,,ORG,TRUE\norders,KB-[0-9]{5},ORDER,\n"
    assert read(table) == [("ORG", "acme", False, True), ("ORDER", "KB-[0-9]{5}", True, False)]


def test_plain_token_patterns_of_spacy_are_phrases():
    patterns = [[{"LOWER": "dune"}, {"ORTH": "4"}], [{"TEXT": "Do"}, {"orth": "n't"}]]
    rules = read_rules({"label": "X", "pattern": pattern} for pattern in patterns)
    assert [(r.text, r.ignore_case) for r in rules] == [("dune 4", True), ("Don't", False)]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"pattern": "Acme"}, "needs a label"),
        ({"label": "B-ORG", "pattern": "Acme"}, "as ORG"),
        ({"label": "X", "regex": "\bAcme"}, "each backslash twice"),
        ({"label": 3, "pattern": "Acme"}, "needs a label"),
        ({"label": "X"}, "either a pattern"),
        ({"label": "X", "pattern": "a", "regex": "b"}, "either a pattern"),
        ({"label": "X", "pattern": " "}, "a text to match"),
        ({"label": "X", "pattern": []}, "a text to match"),
        ({"label": "X", "pattern": "a" * 3000}, "limit"),
        ({"label": "X", "pattern": "a\ud800"}, "surrogate"),
        ({"label": "X", "pattern": "a", "ignore_case": "perhaps"}, "true or false"),
        ({"label": "X", "pattern": "a", "case_sensitive": False}, "set ignore_case"),
        ({"label": "X", "pattern": [{"POS": "NOUN"}]}, "cannot be honoured"),
        ({"label": "X", "pattern": [{"LOWER": "a", "OP": "?"}]}, "cannot be honoured"),
        ({"label": "X", "pattern": [{"LOWER": {"IN": ["a"]}}]}, "cannot be honoured"),
        ({"label": "X", "pattern": [{}]}, "cannot be honoured"),
        ({"label": "X", "pattern": ["a"]}, "cannot be honoured"),
        ({"label": "X", "pattern": [{"LOWER": "a"}, {"TEXT": "B"}]}, "mixes LOWER"),
        ("Acme", "a rule looks like"),
    ],
)
def test_a_bad_rule_gets_its_file_and_line(read, record, cause):
    with pytest.raises(InputError, match=f"rules.jsonl:3: .*{cause}"):
        read('{"label": "X", "pattern": "a"}\n\n' + json.dumps(record), "rules.jsonl")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Acme,ORG\nMüller, Inc.,ORG\n", "csv:2: .*Put quotes"),
        ("Acme\nInitech\n", "csv:1: expected a name and a label"),
        ("ORG,Acme\nORG,Initech\n", "csv:1: the second column does not look"),
        ("PER,Ada\nORG,Acme\n", "csv:1: the second column does not look"),
        ("Smith, John\nDoe, Jane\n", "csv:1: the second column does not look"),
        (r'{"label": "X", "regex": "\d"}', "csv:1: .*each backslash twice"),
        ("name,label\nAcme,\n", "csv:2: the rule needs a label"),
        ("Acme,ORG\nMüller,ORG\n".encode("cp1252"), "csv:2: not utf-8 text. Save it as UTF-8"),
    ],
)
def test_a_bad_table_gets_its_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.text(min_size=1).filter(lambda text: text.strip() and "\b" not in text),
            st.booleans(),
            st.booleans(),
        )
    )
)
def test_saved_rules_are_read_back(tmp_path_factory, fields):
    rules = [Rule("X", *each) for each in fields]
    path = tmp_path_factory.getbasetemp() / "saved.jsonl"
    path.write_bytes(as_json_lines(rules))
    assert [rule[:4] for rule in read_rules(path)] == [rule[:4] for rule in rules]
