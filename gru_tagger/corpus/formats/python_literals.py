"""Records as Python source, such as spaCy's `TRAIN_DATA = [...]`. It is parsed, and never run."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from gru_tagger.corpus.notes import Notes
from gru_tagger.corpus.records.literals import parse_python, value_of
from gru_tagger.errors import InputError

_ASSIGNMENT = re.compile(r"^\w+ *(?::[^=\n]+)?= *\[\s*[\[({]", re.MULTILINE)
_OPENING = re.compile(r"\s*(?:[\[({]\s*)+['\"]")
_NOT_JSON = re.compile(r"""(?:"(?:[^"\\\n]|\\.)*+"|[^"'(])*+['(]""")


def is_python(sample: list[str]) -> bool:
    """Whether lines assign a list, or start one that has Python's quotes or tuples."""
    head = "\n".join(sample[:50])
    if not _OPENING.match(head):
        return _ASSIGNMENT.search(head) is not None
    is_one_line = sample[0].rstrip().endswith(("}", "]"))
    return _NOT_JSON.match(sample[0] if is_one_line else head) is not None


def read_python(lines: list[str], path: str, notes: Notes) -> Iterator[tuple[int, Any]]:
    """The items of the one list of records that the source assigns, or its bare values."""
    try:
        statements = parse_python("\n".join(lines).lstrip(" \t")).body
    except SyntaxError as error:
        raise InputError(f"{path}:{error.lineno or 1}: not valid Python ({error.msg}).") from error
    found = [
        (statement, statement.value)
        for statement in statements
        if isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr)
        and statement.value is not None
        and _holds_records(statement.value, isinstance(statement, ast.Expr))
    ]
    assigned = [s.lineno for s, _ in found if isinstance(s, ast.Assign | ast.AnnAssign)]
    if len(assigned) > 1:
        raise InputError(
            f"{path}:{assigned[1]}: a second list of records, after that of line {assigned[0]}. "
            "Keep one a file, so that training and test data cannot mix."
        )
    if len(found) < len(statements):
        event = "passed over a statement that is no list of records; nothing is run"
        notes.add(path, event, len(statements) - len(found))
    for _, value in found:
        for node in value.elts if _is_list_of_records(value) else [value]:  # type: ignore[attr-defined]
            try:
                yield node.lineno, value_of(node)
            except (ValueError, RecursionError):
                notes.refuse(path, (node.lineno, "the record holds code, which is never run."))


def _holds_records(node: ast.expr, is_bare: bool) -> bool:
    is_container = isinstance(node, ast.List | ast.Tuple | ast.Dict)
    return (is_bare and is_container) or _is_list_of_records(node)


def _is_list_of_records(node: ast.expr) -> bool:
    """False for one record, be it a text with its spans, tokens with tags, or tagged tokens."""
    match node:
        case ast.List([first, *_]) | ast.Tuple([first, *_]):
            if isinstance(first, ast.List | ast.Tuple):
                return not all(isinstance(part, ast.Constant) for part in first.elts)
            return isinstance(first, ast.Dict)
    return False
