"""Writing into a model folder."""

import hashlib
import io
import json
from pathlib import Path
from typing import Any

import numpy as np

from kiosk.graphs import MANIFEST


def write_model(folder: Path, name: str, content: bytes) -> None:
    """Store one file and enter its hash in the manifest."""
    folder.mkdir(parents=True, exist_ok=True)
    manifest = folder / MANIFEST
    hashes = json.loads(manifest.read_bytes()) if manifest.exists() else {}
    hashes[name] = hashlib.sha256(content).hexdigest()
    (folder / name).write_bytes(content)
    manifest.write_text(json.dumps(hashes, indent=2, sort_keys=True) + "\n")


def write_arrays(folder: Path, name: str, **arrays: Any) -> None:
    packed = io.BytesIO()
    np.savez_compressed(packed, **arrays)
    write_model(folder, name, packed.getvalue())
