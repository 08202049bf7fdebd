import random

import pytest

from gru_tagger import Document, Entity
from gru_tagger.cutting import parts


@pytest.mark.parametrize("seed", range(30))
def test_parts_add_up_to_their_document(seed):
    chance = random.Random(seed)
    text = "".join(chance.choices(["word", " ", ". ", "\n", "\n\n", "語"], k=200))
    edges = sorted(chance.sample(range(len(text) + 1), 40))
    spans = list(zip(edges[::2], edges[1::2], strict=True))
    entities = tuple(Entity(a, b, "X", text[a:b]) for a, b in spans[::2])
    document = Document(text, entities, unannotated=tuple(spans[1::2]))
    most = chance.randint(2, 120)
    found = list(parts(document, most))

    assert "".join(part.text for _, part in found) == text
    assert max(len(part.text) for _, part in found) <= most + max(len(e.text) for e in entities)
    moved = [(e.start + at, e.end + at) for at, part in found for e in part.entities]
    assert moved == spans[::2]
    unknown = [at + i for at, part in found for a, b in part.unannotated for i in range(a, b)]
    assert unknown == [i for a, b in spans[1::2] for i in range(a, b)]


def test_a_line_break_is_preferred_to_a_sentence_end():
    found = parts(Document("One two three.\nFour. Five six seven eight"), 24)
    assert next(found)[1].text == "One two three.\n"
