"""Stanford .ply, as text or binary.

trimesh reads neither the RealSense Viewer's text, which spreads a vertex over several lines, nor binary files
that mix triangles and quads; plyfile is under the GPL.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from kiosk.capture.formats.words import CUT_SHORT, Words
from kiosk.capture.frame import RangeImage
from kiosk.capture.limits import MAX_POINTS, Malformed, check_count, contents
from kiosk.capture.scans.convert import from_points

END_HEADER = re.compile(rb"[\r\n][ \t]*end_header[ \t]*(\r\n|\n|\r)", re.IGNORECASE)
MAX_HEADER_BYTES = 65536
MAX_WORDS = 64_000_000
MAX_IRREGULAR = 1_000_000  # rows of differing length, which are read one at a time
ORDERS = {"ascii": None, "binary_little_endian": "<", "binary_big_endian": ">"}
TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4", "float": "f4"}
TYPES |= {"double": "f8"} | {np.dtype(code).name: code for code in [*TYPES.values(), "f8", "i8", "u8"]}


@dataclass(frozen=True)
class Property:
    name: str
    value: np.dtype
    length: np.dtype | None  # of a list


@dataclass
class Element:
    name: str
    count: int
    properties: list[Property] = field(default_factory=list)


def read(path: Path) -> RangeImage:
    data = contents(path)
    if not data[:16].lower().lstrip(b"\xef\xbb\xbf \r\n").startswith(b"ply"):
        raise Malformed("it is not a PLY file")
    if (end := END_HEADER.search(data, 0, MAX_HEADER_BYTES)) is None:
        raise Malformed("its header has no end; the file is cut short or damaged")
    elements, is_text = _header(data[: end.start()].decode("latin-1").lower())
    body = memoryview(data)[end.end() :]
    if is_text:  # from here on it is a binary file of doubles
        words = Words(bytes(body), MAX_WORDS)
        body = words.span(0, len(words)).data.cast("B")

    points, triangles = None, []
    for element in elements:
        tables, body = _tables(element, body)
        scalars = {item.name for item in element.properties if item.length is None}
        if element.name == "vertex" and tables and scalars >= {"x", "y", "z"}:
            points = np.concatenate([np.stack([table[axis] for axis in "xyz"], axis=1) for table in tables])
        elif element.name == "face":
            for name in {"vertex_indices", "vertex_index"} & {item.name for item in element.properties} - scalars:
                triangles += [_fans(table[name]) for table in tables]
    if body and (is_text or bytes(body).strip(b" \t\r\n\0\x1a")):  # some writers declare other types than they write
        raise Malformed("it holds more than its header declares; export it again, without colours")
    if points is None:
        raise Malformed("it holds no vertices with x, y and z")
    return from_points(points, np.concatenate(triangles) if triangles else None)


def _header(text: str) -> tuple[list[Element], bool]:
    elements: list[Element] = []
    order: str | None = None

    def dtype(name: str) -> np.dtype:
        code = TYPES[name]
        return np.dtype(order + code if order else "f8")

    for line in re.split(r"[\r\n]", text):
        try:
            match line.split():
                case ["format", name, *_]:
                    order = ORDERS[name]
                case ["element", name, count]:
                    check_count(int(count), f"{name[:20]!r} elements", MAX_POINTS * (2 if name == "face" else 1))
                    elements.append(Element(name, int(count)))
                case ["property", "list", length, value, name]:
                    elements[-1].properties.append(Property(name, dtype(value), dtype(length)))
                case ["property", value, name]:
                    elements[-1].properties.append(Property(name, dtype(value), None))
                case ["element" | "property", *_]:
                    raise ValueError
        except (ValueError, LookupError):
            raise Malformed(f"its header has a line that makes no sense: {line[:60]!r}") from None
    if any(len({item.name for item in element.properties}) < len(element.properties) for element in elements):
        raise Malformed("its header names a property twice")
    return elements, order is None


def _tables(element: Element, body: memoryview) -> tuple[list[np.ndarray], memoryview]:
    """The element's rows, in one table for each length that its lists have, and the bytes that follow."""
    if not element.count or not element.properties:
        return [], body
    lengths, size = _measure(element, body)
    table = np.frombuffer(body, _row_type(element, lengths), min(element.count, len(body) // size))
    lists = [item.name for item in element.properties if item.length is not None]
    if all((table[f"{name} length"] == length).all() for name, length in zip(lists, lengths, strict=True)):
        if len(table) == element.count:
            return [table], body[table.nbytes :]
        if len(table) < element.count - 1:  # a last row may just be shorter than the others
            raise Malformed(CUT_SHORT)

    check_count(element.count, f"{element.name[:20]!r} elements of differing length", MAX_IRREGULAR)
    groups: dict[tuple[int, ...], bytearray] = {}
    for _ in range(element.count):
        lengths, size = _measure(element, body)
        groups.setdefault(lengths, bytearray()).extend(body[:size])
        body = body[size:]
    return [np.frombuffer(rows, _row_type(element, lengths)) for lengths, rows in groups.items()], body


def _measure(element: Element, body: memoryview) -> tuple[tuple[int, ...], int]:
    """The lengths of the lists in the first row, and its size in bytes."""
    lengths, size = [], 0
    for item in element.properties:
        length = 1
        if item.length is not None:
            if size + item.length.itemsize > len(body):
                raise Malformed(CUT_SHORT)
            declared = np.frombuffer(body, item.length, 1, size).item()
            if not 0 <= declared <= 65535:
                raise Malformed(f"a {element.name[:20]!r} element declares a list of {declared} items")
            length = int(declared)
            lengths.append(length)
            size += item.length.itemsize
        size += length * item.value.itemsize
    if size > len(body):
        raise Malformed(CUT_SHORT)
    return tuple(lengths), size


def _row_type(element: Element, lengths: tuple[int, ...]) -> np.dtype:
    fields: list[tuple] = []
    remaining = iter(lengths)
    for item in element.properties:
        if item.length is not None:
            fields += [(f"{item.name} length", item.length), (item.name, item.value, (next(remaining),))]
        else:
            fields.append((item.name, item.value))
    return np.dtype(fields)


def _fans(polygons: np.ndarray) -> np.ndarray:
    second = np.arange(1, polygons.shape[1] - 1)
    corners = np.stack([np.zeros_like(second), second, second + 1], axis=1)
    return polygons[:, corners].reshape(-1, 3).astype(np.intp)
