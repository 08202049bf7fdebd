"""Values written as Python, NumPy or JSON writes them. They are parsed, and never run."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

from gru_tagger.corpus.notes import BadRecord, quote

MAX_LITERAL_CHARACTERS = 20_000_000  # a syntax tree takes about a hundred times its text
QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_STRING = re.compile(QUOTED)
_STRINGS = re.compile(rf"\[\s*+(?:(?:{QUOTED})\s*+,?\s*+)*+\]")
_BARE_ITEMS = re.compile(r"\[([^\[\]{}()'\"]*)\]")
_BETWEEN_OBJECTS = re.compile(rf"({QUOTED})|(?<=[\]}})])\s+(?=[\[{{(]|array\(|list\()")
_NUMPY_NAME = re.compile(r"array|list|str_|u?int\d+|float\d+")
_CONSTANTS = {"null": None, "nan": None, "NaN": None, "true": True, "false": False}


def parse_python(source: str) -> ast.Module:
    """The syntax tree of Python source, or a SyntaxError."""
    if len(source) > MAX_LITERAL_CHARACTERS:
        raise SyntaxError(f"past the limit of {MAX_LITERAL_CHARACTERS:,} characters; use JSON")
    try:
        with warnings.catch_warnings(action="ignore"):  # on escapes such as "\d"
            return ast.parse(source)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError("nested too deeply, or not text") from error


def value_of(node: ast.expr) -> Any:
    """A literal's value, with lists for tuples and arrays. Anything else is a ValueError."""
    match node:
        case ast.Constant(value):
            return value
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return [value_of(item) for item in items]
        case ast.Dict(keys, values) if all(keys):
            pairs = zip(filter(None, keys), values, strict=True)
            return {str(value_of(key)): value_of(value) for key, value in pairs}
        case ast.UnaryOp(ast.USub(), ast.Constant(int(number) | float(number))):
            return -number
        case ast.Name(name) if name in _CONSTANTS:
            return _CONSTANTS[name]
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [item]):
            if _NUMPY_NAME.fullmatch(name):
                return value_of(item)
    raise ValueError("not a literal")


def parse_cell(cell: Any) -> Any:
    """The list or object that a string spells. Any other value comes back as it is."""
    if not isinstance(cell, str):
        return cell
    text = cell.strip().removeprefix("```json").strip("`\n ")  # a language model adds the fence
    if text[:1] + text[-1:] not in ("[]", "{}"):
        return cell
    with suppress(ValueError, RecursionError):
        return json.loads(text, strict=False)
    if "..." in text and "..." in _STRING.sub("", text).replace(",", " ").split():
        raise BadRecord(
            f"the list {quote(text)} was cut short with '...' when it was written. "
            "Export the data as JSON Lines or Parquet."
        )
    with suppress(SyntaxError, ValueError):
        if _STRINGS.fullmatch(text):  # NumPy writes no commas, and Python would join the strings
            return [_parsed(s) if "\\" in s else s[1:-1] for s in _STRING.findall(text)]
        if bare := _BARE_ITEMS.fullmatch(text):
            items = bare[1].split("," if "," in text else None)
            return [int(item) if item.isdecimal() else item for item in map(str.strip, items)]
        return _parsed(_BETWEEN_OBJECTS.sub(lambda match: match[1] or ",", text))
    return cell


def _parsed(text: str) -> Any:
    match parse_python(text).body:
        case [ast.Expr(node)]:
            return value_of(node)
    raise ValueError("not a literal")
