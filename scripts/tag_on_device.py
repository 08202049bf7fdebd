"""Tags raw text with a TFLite export, without TensorFlow or gru_tagger.

pip install ai-edge-litert numpy regex
python tag_on_device.py phone/1 "Ada moved to Oslo."
"""

import argparse
import json
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import regex
from ai_edge_litert.interpreter import Interpreter

LINE = 3  # the kind of gap from which a token starts a line


class DeviceTagger:
    """Runs the export in a version folder. Use one for each thread."""

    def __init__(self, folder: Path) -> None:
        self.config = config = json.loads((folder / "config.json").read_bytes())
        if config["format_version"] != 2:
            raise ValueError(f"{folder}: use the script of the release that made this export")
        self.run = Interpreter(str(folder / "model.tflite")).get_signature_runner()
        self.token = regex.compile(config["token_pattern"])
        self.gaps = [regex.compile(pattern) for pattern in config["gap_patterns"]]
        self.shapes = [regex.compile(pattern) for pattern in config["shape_patterns"]]
        self.breaks = {name: regex.compile(p) for name, p in config["break_patterns"].items()}
        self.learned_rows = read_rows(folder / "learned_words.txt")
        has_vectors = "vector_row" in self.run.get_input_details()
        self.vector_rows = read_rows(folder / "vector_words.txt") if has_vectors else {}

    def tag(self, text: str) -> list[dict[str, Any]]:
        """The entities of one document of any length. Offsets count code points."""
        readable = text.encode(errors="replace").decode()  # a lone surrogate becomes "?"
        readable = self.hide_markup(readable.replace("\0", " "))
        spans = [match.span() for match in self.token.finditer(readable)]
        words = [readable[start:end] for start, end in spans]
        between = [readable[end:start] for (_, end), (start, _) in pairwise(spans)]
        kinds = {gap: self.gap_kind(gap) for gap in set(between)}
        gaps = [LINE, *(kinds[gap] for gap in between)]

        entities, reached = [], -1
        for first, last, label, score in self.find_spans(words, gaps):
            if first > reached:  # an entity that reaches into the next window wins there
                start, end = spans[first][0], spans[last][1]
                found = {"start": start, "end": end, "label": self.config["labels"][label]}
                entities.append(found | {"text": text[start:end], "score": score})
            reached = max(reached, last)
        return entities

    def hide_markup(self, text: str) -> str:
        """The text at its own length, with blanks in place of its markup."""
        if not (rules := self.config["normalising"]):
            return text
        text = rewritten(text, [rules["link_rewrite"]])
        hidden = regex.compile(rules["hidden_pattern"], regex.ASCII)
        text = hidden.sub(lambda match: rewritten(match[0], rules["hidden_rewrites"]), text)
        return rewritten(text, rules["text_rewrites"])

    def plain_form(self, word: str) -> str:
        if not (rules := self.config["normalising"]) or (word.isascii() and word.isalnum()):
            return word
        known = rules["references"]
        decoded = regex.sub(rules["reference_pattern"], lambda m: known.get(m[0], m[0]), word)
        return (
            unicodedata.normalize("NFKC", regex.sub(rules["removed_pattern"], "", decoded)) or word
        )

    def gap_kind(self, gap: str) -> int:
        """0 for none, then a space, a tab, a line break and a blank line."""
        return max((n for n, p in enumerate(self.gaps, 1) if p.fullmatch(gap)), default=0)

    def find_spans(
        self, words: list[str], gaps: list[int]
    ) -> Iterator[tuple[int, int, int, float]]:
        """Runs the model once a passage: the windows that share document memory."""
        windows = self.cut_windows(words, gaps)
        respelled = self.config["after_a_gap"]
        words = [respelled.get(w, w) if gap else w for w, gap in zip(words, gaps, strict=False)]
        size = self.config["windows_per_passage"]
        for index in range(0, len(windows), size):
            passage = windows[index : index + size]
            start, stop = int(passage[0, 0]), int(passage[-1, 1])
            inputs = self.features(words[start:stop], gaps[start:stop])
            found = self.run(**inputs, windows=passage - start)
            columns = found["first"] + start, found["last"] + start, found["label"], found["score"]
            yield from zip(*(column.tolist() for column in columns), strict=True)

    def features(self, words: list[str], gaps: list[int]) -> dict[str, np.ndarray]:
        """The model's inputs that have an entry a token."""
        edge, size = self.config["edge_bytes"], self.config["spelling_bytes"]
        lower_ids: dict[bytes, int] = {}
        rows = {}
        for word in dict.fromkeys(words):
            plain = self.plain_form(word)
            written, lower = plain.encode(), plain.lower().encode()
            spelling = b"\0" + written[:edge] + written[edge:][-edge:]
            rows[word] = [
                *spelling.ljust(size, b"\0"),
                sum(1 << bit for bit, shape in enumerate(self.shapes) if shape.fullmatch(plain)),
                lower_ids.setdefault(lower, len(lower_ids)),
                self.learned_rows.get(lower, 0),
                self.vector_rows.get(written) or self.vector_rows.get(lower, 0),
            ]
        table = np.array([rows[word] for word in words], np.int32)
        inputs = {"spelling": table[:, :size].copy()}
        names = ["shape", "lower", "learned_row"] + ["vector_row"] * bool(self.vector_rows)
        inputs |= zip(names, table[:, size:].T.copy(), strict=False)
        inputs["shape"] += np.array(self.config["gap_bits"], np.int32)[gaps]
        return inputs

    def cut_windows(self, words: list[str], gaps: list[int]) -> np.ndarray:
        """Each window's start and stop, then those of its core, in tokens."""
        stride, reach = self.config["stride"], self.config["reach"]
        cuts = [(0, 0)] if words else []
        for middle in range(stride, len(words) - stride // 2 + 1, stride):
            strength, _, back = max(
                (self.break_strength(words, i, gaps[i]), -abs(i - middle), -i)
                for i in range(middle - reach, middle + reach + 1)
            )
            is_risky = strength < self.config["sentence_break"] or self.config["across_sentences"]
            cuts.append((-back, self.config["overlap"] if is_risky else 0))
        ends = [*cuts[1:], (len(words), 0)]
        windows = [
            (start - before, min(stop + after, len(words)), start, stop)
            for (start, before), (stop, after) in zip(cuts, ends, strict=False)
        ]
        return np.array(windows, np.int32)

    def break_strength(self, words: list[str], index: int, gap: int) -> int:
        """How safe it is to cut before a token, from 0 (between two words) to 4."""

        def matches(name: str, back: int = 0) -> bool:
            return self.breaks[name].fullmatch(words[index - back]) is not None

        after_stop = matches("stop", 1) and not matches("title", 2)
        if (after_stop and gap and not matches("continuation")) or matches("wide_stop", 1):
            return 4
        if gap >= LINE and not matches("unfinished", 1):
            return self.config["sentence_break"]
        if gap >= LINE or matches("pause", 1):
            return 2
        return 0 if matches("capital") or matches("capital", 1) else 1


def rewritten(text: str, rewrites: list[list[str]]) -> str:
    for pattern, replacement in rewrites:
        text = regex.sub(pattern, replacement, text, flags=regex.ASCII)
    return text


def read_rows(path: Path) -> dict[bytes, int]:
    """Each word's row, which is its line's number. Row 0 stands for all other words."""
    return {word: row for row, word in enumerate(path.read_bytes().split(b"\n")[:-1], start=1)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Tag texts with a TFLite export.")
    parser.add_argument("export", type=Path, help="the version folder that export printed")
    parser.add_argument("texts", nargs="+")
    arguments = parser.parse_args()
    if not (arguments.export / "model.tflite").is_file():
        parser.error(f"{arguments.export} has no model.tflite; give the folder that export printed")
    tagger = DeviceTagger(arguments.export)
    for text in arguments.texts:
        print(json.dumps({"text": text, "entities": tagger.tag(text)}))
