"""A TOML file into a typed structure, with each mistake named beside its fix."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from kiosk.errors import KioskError

S = TypeVar("S", bound=msgspec.Struct)
MAX_BYTES = 64 * 1024


def load(path: Path, schema: type[S]) -> S:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise KioskError(f"larger than {MAX_BYTES // 1024} kB, so not a settings file")
        text = content.decode("utf-8-sig")
        return convert(tomllib.loads(text), schema)
    except OSError as error:
        raise KioskError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise KioskError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except ValueError as error:
        raise KioskError(f"{path}: {error}; {_syntax_fix(text, str(error))}") from error
    except RecursionError as error:
        raise KioskError(f"{path}: values are nested too deeply") from error
    except KioskError as error:
        raise KioskError(f"{path}: {error}") from error


def convert(table: dict[str, Any], schema: type[S]) -> S:
    """Check a parsed table. Letter case in keys and choices, and quotes round numbers, make no difference."""
    known = [key for key, _ in leaves(schema)]
    try:
        return msgspec.convert(_tidy(table, inspect.type_info(schema), "", known), schema, strict=False)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$.")
        key = place.rstrip("`")
        wanted = expected(kind) if (kind := dict(leaves(schema)).get(key)) else ""
        cause = f"must be {wanted}" if wanted else cause
        raise KioskError(f"{key}: {cause}" if key else cause) from error


def leaves(schema: type[msgspec.Struct], prefix: str = "") -> Iterator[tuple[str, inspect.Type]]:
    """Each setting's dotted key and type."""
    whole = inspect.type_info(schema)
    assert isinstance(whole, inspect.StructType)
    for field in whole.fields:
        if isinstance(kind := _bare(field.type), inspect.StructType):
            yield from leaves(kind.cls, f"{prefix}{field.encode_name}.")
        else:
            yield prefix + field.encode_name, field.type


def meaning(kind: inspect.Type) -> str:
    described = kind.extra_json_schema if isinstance(kind, inspect.Metadata) else None
    return str((described or {}).get("description", ""))


def choices(kind: inspect.Type) -> list[str]:
    match _bare(kind):
        case inspect.LiteralType(values=values):
            return [str(value) for value in values]
        case inspect.BoolType():
            return ["true", "false"]
    return []


def expected(kind: inspect.Type) -> str:
    """What a setting accepts, in words; empty where the library's own message is as good."""
    match _bare(kind):
        case inspect.IntType(ge=low, le=high) if low is not None and high is not None:
            return f"a whole number from {low} to {high}"
        case inspect.FloatType(ge=low, le=high) if low is not None and high is not None:
            return f"a number from {low:g} to {high:g}"
        case inspect.StrType(max_length=longest, pattern=None) if longest:
            return f"text of up to {longest} characters"
    return "one of " + ", ".join(choices(kind)) if choices(kind) else ""


def unknown(key: str, known: list[str]) -> KioskError:
    last = key.rpartition(".")[2]
    misplaced = [other for other in known if other.rpartition(".")[2] == last]
    near = misplaced or get_close_matches(key, [*known, *(other.partition(".")[0] for other in known)], 1)
    fix = f"did you mean {near[0]}?" if near else "the settings are " + ", ".join(known)
    return KioskError(f"{key}: no such setting; {fix}")


def _syntax_fix(text: str, message: str) -> str:
    """Names a pasted quote or space, which looks right to the eye. The line is not quoted: it may hold a password."""
    if place := re.search(r"line (\d+), column (\d+)", message):
        line, column = (int(number) - 1 for number in place.groups())
        if not (letter := text.split("\n")[line][column : column + 1]).isascii():
            return f"there is a {unicodedata.name(letter, 'strange character').lower()} there; type it again plainly"
    return 'write each setting as key = 3, key = true or key = "text"'


def _bare(kind: inspect.Type) -> inspect.Type:
    if isinstance(kind, inspect.Metadata):
        return _bare(kind.type)
    if isinstance(kind, inspect.UnionType) and kind.includes_none and len(kind.types) == 2:
        return _bare(next(part for part in kind.types if not isinstance(part, inspect.NoneType)))
    return kind


def _tidy(value: Any, kind: inspect.Type, prefix: str, known: list[str]) -> Any:
    kind = _bare(kind)
    if isinstance(value, str) and (words := choices(kind)):
        return {word.lower(): word for word in words}.get(value.lower().replace(" ", ""), value)
    if not (isinstance(kind, inspect.StructType) and isinstance(value, dict)):
        return value
    fields = {field.encode_name: field.type for field in kind.fields}
    tidied = {}
    for written, inner in value.items():
        key = written.lower().replace("-", "_")
        if key not in fields:
            raise unknown(prefix + written, known)
        if key in tidied:
            raise KioskError(f"{prefix}{key}: given twice; keep one")
        tidied[key] = _tidy(inner, fields[key], f"{prefix}{key}.", known)
    return tidied
