"""Tables of made-up rows, in the ways that text files write them."""

from english.grammar import Filler, rules
from english.labelled import Labelled, join

# What comes before a row, between its cells and after it, with how often.
_LAYOUTS = {
    ("", "\t", ""): 8,
    ("| ", " | ", " |"): 7,
    ("", " | ", ""): 2,
    ("", ",", ""): 3,
    ("", ", ", ""): 1,
    ("", ";", ""): 1,
    ('"', '","', '"'): 1,
    ("<tr><td>", "</td><td>", "</td></tr>"): 2,
    ("- ", " – ", ""): 1,
    ("* ", " - ", ""): 1,
    ("", " / ", ""): 0.5,
}


def table(fill: Filler) -> Labelled:
    """Each column is a pair of rules, `head_X` and `cell_X`."""
    random = fill.random
    kinds = [name.removeprefix("head_") for name in rules() if name.startswith("head_")]
    columns = random.choices(kinds, k=random.choice([1, 1, 2, 2, 3, 4]))
    for kind, chance in ("firm", 0.35), ("town", 0.25):
        if random.random() < chance:
            columns.insert(random.randint(0, len(columns)), kind)
    subject = random.choice(["person"] * 6 + ["firm", "country", "task", "town"])
    columns.insert(random.choice([0, 0, 0, 1]), subject)
    columns = list(dict.fromkeys(columns))
    rows = [[fill(f"cell_{kind}") for kind in columns] for _ in range(random.randint(1, 7))]
    [(before, between, after)] = random.choices(list(_LAYOUTS), list(_LAYOUTS.values()))
    if random.random() < 0.75:
        heads = [fill(f"head_{kind}") for kind in columns]
        if random.random() < 0.08:  # a record a block, a field a line
            fields = (join((join(p, ": ") for p in zip(heads, r, strict=True)), "\n") for r in rows)
            return join(fields, "\n\n")
        if before == "| ":
            rows.insert(
                0, [Labelled(random.choice(["---", "---", ":--", "------"]))] * len(columns)
            )
        case = random.choice([str] * 8 + [str.upper, str.lower])
        rows.insert(0, [head.recased(case) for head in heads])
    lines = (join([before, join(row, between), after]) for row in rows)
    return join([fill("above_table"), join(lines, "\n")])
