"""Finds the captures of a data set, and whose they are."""

import os
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from kiosk.capture.folders import name_order
from kiosk.capture.read import READERS, is_depth_file
from kiosk.errors import KioskError

MAX_CAPTURES = 20_000  # their scores fill 1.6 GB
FRGC_NAME = re.compile(r"(?P<subject>\d{5})d(?P<session>\d+)\.abs(\.gz)?", re.IGNORECASE)
_ENDING = re.compile(f"({'|'.join(map(re.escape, READERS))})$")


@dataclass(frozen=True)
class DataSet:
    """`names` are paths below `root`, each person's in the order of recording; `people` has the owner of each."""

    root: Path
    names: list[str]
    people: list[str]

    @cached_property
    def labels(self) -> np.ndarray:
        """The people as numbers from 0."""
        return np.unique(self.people, return_inverse=True)[1]

    def select(self, keep: np.ndarray) -> "DataSet":
        chosen = np.flatnonzero(keep)
        return DataSet(self.root, [self.names[at] for at in chosen], [self.people[at] for at in chosen])

    def find(self, written: str) -> int | None:
        """The one capture that a list means by a name, whatever its letter case, slashes, ending and outer folders."""
        whole, endings = self._spellings
        tails = _tails(written)
        matches = next((whole[form] for tail in tails for form in tail if form in whole), None)
        matches = matches or next((endings[form] for form in tails[0] if form in endings), [])
        return matches[0] if len(matches) == 1 else None

    @cached_property
    def _spellings(self) -> tuple[dict[str, list[int]], ...]:
        """Those that identify a capture whatever folders precede them, and those that must stand alone."""
        whole, endings = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
        for at, name in enumerate(self.names):
            for dropped, tail in enumerate(_tails(name)):
                for form in tail:
                    (endings if dropped and not FRGC_NAME.fullmatch(tail[0]) else whole)[form].append(at)
        return whole, endings


def _tails(name: str) -> list[list[str]]:
    """The path less none, one, two … of its outer folders, each with and without its ending."""
    parts = unicodedata.normalize("NFC", name).strip().casefold().replace("\\", "/").split("/")
    tails = ("/".join(parts[start:]) for start in range(len(parts)))
    return [list(dict.fromkeys((tail, _ENDING.sub("", tail)))) for tail in tails]


def find_captures(root: Path) -> DataSet:
    """FRGC's files at any depth below `root`, if most depth files there are such; otherwise `root/PERSON/CAPTURE`."""
    if not root.is_dir():
        raise KioskError(f"{root}: no such folder; a data set is DIR/PERSON/CAPTURE")
    files = _depth_files(root)
    if not files:
        raise KioskError(f"{root}: holds no depth file ({', '.join(READERS)})")
    is_frgc = sum(bool(FRGC_NAME.fullmatch(file.name)) for file in files) > len(files) / 2
    owners = _frgc_owners(root, files) if is_frgc else _folder_owners(root, files)
    if len(owners) > MAX_CAPTURES:
        raise KioskError(f"{root}: holds {len(owners):,} captures, and the limit is {MAX_CAPTURES:,}")
    if len(set(owners.values())) < 2:
        raise KioskError(f"{root}: needs at least two people, as DIR/PERSON/CAPTURE")
    return DataSet(root, [path.as_posix() for path in owners], list(owners.values()))


def _depth_files(root: Path) -> list[Path]:
    def fail(error: OSError) -> None:
        raise error

    files = []
    for folder, children, names in os.walk(root, onerror=fail, followlinks=True):
        here = Path(folder)
        above = {parent.resolve() for parent in (here, *here.parents)}  # a link to one of these would loop
        children[:] = [name for name in children if name[0] != "." and (here / name).resolve() not in above]
        files += [here.relative_to(root) / name for name in names if is_depth_file(Path(name))]
    return files


def _frgc_owners(root: Path, files: list[Path]) -> dict[Path, str]:
    sessions: dict[tuple[str, int], Path] = {}
    for file in sorted(files):
        if not (named := FRGC_NAME.fullmatch(file.name)):
            raise KioskError(f"{root / file}: is among FRGC's files but not named like 04202d344.abs; move it out")
        first = sessions.setdefault((named["subject"], int(named["session"])), file)
        if first.parent != file.parent:  # side by side, they are one scan both packed and unpacked
            raise KioskError(f"{root / file}: is the same session as {first}; remove one of them")
    return {file: subject for (subject, _), file in sorted(sessions.items())}


def _folder_owners(root: Path, files: list[Path]) -> dict[Path, str]:
    for file in files:
        if len(file.parts) > 3:
            raise KioskError(f"{root / file}: lies too deep; a data set is DIR/PERSON/CAPTURE, and a burst one folder")
    captures = {Path(*file.parts[:2]) for file in files if len(file.parts) > 1}  # loose files are nobody's
    ordered = sorted(captures, key=lambda path: (name_order(path.parent), path.parent, name_order(path), path))
    return {path: path.parts[0] for path in ordered}
