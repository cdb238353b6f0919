"""Reads which pairs to compare: a mask in FRGC's BEE format, or a table of pairs."""

import re
from pathlib import Path, PureWindowsPath
from xml.etree import ElementTree

import numpy as np

from kiosk.bounded import read_bounded
from kiosk.errors import KioskError
from kiosk.evaluation.dataset import DataSet
from kiosk.evaluation.lists import read_rows

# The target and query lists, then rows and columns; a byte-order mark ends the line. One byte a pair follows.
_BEE_HEADER = re.compile(rb"[MSD]2\r?\n([^\n]*)\n([^\n]*)\nMB (\d{1,9}) (\d{1,9})[^\n]*\n")


def read_mask(dataset: DataSet, path: Path) -> np.ndarray:
    """A symmetric boolean matrix over the captures."""
    content = read_bounded(path)
    pairs = np.zeros((len(dataset.names),) * 2, bool)
    if header := _BEE_HEADER.match(content):
        targets, queries = (_signatures(dataset, path, header[line]) for line in (1, 2))
        shape, body = (int(header[3]), int(header[4])), np.frombuffer(content, np.uint8, offset=header.end())
        if shape != (len(queries), len(targets)) or body.size != shape[0] * shape[1]:
            raise KioskError(f"{path}: is cut, or is not for {len(queries)} queries and {len(targets)} targets")
        pairs[np.ix_(queries, targets)] = body.reshape(shape) != 0  # 0xff is a match, 0x7f none, 0 left out
    else:
        pairs[tuple(_listed_pairs(dataset, path).T)] = True
    return pairs | pairs.T


def _signatures(dataset: DataSet, mask: Path, written: bytes) -> list[int]:
    """The captures of a signature set, which must lie beside the mask: its header has a path on the maker's machine."""
    path = mask.with_name(PureWindowsPath(written.decode(errors="replace").strip()).name or "unnamed")
    if not path.is_file():
        raise KioskError(f"{mask}: needs its list of captures, {path.name}, in the same folder")
    try:
        signatures = ElementTree.fromstring(read_bounded(path))
    except ElementTree.ParseError as error:
        raise KioskError(f"{path}: is not a signature set: {error}") from None
    captures = []
    for signature in signatures:
        files = [name for element in signature.iter() if (name := element.get("file-name"))]
        found = [at for name in files if (at := dataset.find(name)) is not None]
        if not found:
            raise KioskError(f"{path}: lists {' and '.join(files) or 'an entry'}, which is not in {dataset.root}")
        captures.append(found[0])
    return captures


def _listed_pairs(dataset: DataSet, path: Path) -> np.ndarray:
    pairs = []
    known: dict[str, int | None] = {}
    for line, row in enumerate(read_rows(path, dataset), 1):
        cells = [cell for cell in row if cell][:2]
        known.update({cell: dataset.find(cell) for cell in cells if cell not in known})
        found = [known[cell] for cell in cells if known[cell] is not None]
        if len(found) == 2:
            pairs.append(found)
        elif found or (pairs and len(cells) == 2):  # above the first pair, it is a title or a header
            raise KioskError(f"{path}, line {line}: '{', '.join(cells)}' is not two captures of {dataset.root}")
    if not pairs:
        raise KioskError(f"{path}: is neither a BEE mask nor a table with two captures of {dataset.root} in each row")
    return np.array(pairs)
