"""A model folder: ONNX graphs and their data, each checked against the manifest before use."""

import hashlib
import io
import json
import os
from pathlib import Path

import numpy as np

from kiosk.errors import KioskError

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, when the library loads

import onnxruntime

_PACKAGE = Path(__file__).parent
SHIPPED = _PACKAGE / "_models" if (_PACKAGE / "_models").is_dir() else _PACKAGE.parent / "models"
MANIFEST = "manifest.json"


class Graph:
    """One ONNX graph on one thread: the graphs are small, and idle pool threads would spin."""

    def __init__(self, model: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._session._model_bytes = None  # a second copy of the weights, kept only for a change of providers
        self._inputs = [declared.name for declared in self._session.get_inputs()]

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        outputs: list[np.ndarray] = self._session.run(None, dict(zip(self._inputs, inputs, strict=True)))
        return outputs


class ModelFolder:
    """The folder given, else the one that `KIOSK_MODELS` names, else the shipped one."""

    def __init__(self, path: Path | str | None = None) -> None:
        self.path = Path(path or os.environ.get("KIOSK_MODELS") or SHIPPED)
        try:
            self.hashes: dict[str, str] = dict(json.loads((self.path / MANIFEST).read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise KioskError(f"{self.path}: not a model folder, as {MANIFEST} is missing or damaged") from error

    def read(self, name: str) -> bytes:
        try:
            content = (self.path / name).read_bytes()
        except OSError as error:
            raise KioskError(f"{self.path / name}: {error.strerror}; reinstall or rebuild the models") from error
        if hashlib.sha256(content).hexdigest() != self.hashes.get(name):
            raise KioskError(f"{self.path / name}: does not match {MANIFEST}; reinstall or rebuild the models")
        return content

    def graph(self, name: str) -> Graph:
        return Graph(self.read(name))

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        return dict(np.load(io.BytesIO(self.read(name))))

    def identity(self, *names: str) -> str:
        """A short name for the exact content of those files."""
        return hashlib.sha256("".join(self.hashes.get(name, "") for name in names).encode()).hexdigest()[:16]
