"""A second model, whose templates are of no use to the shipped one."""

import hashlib
import json
import shutil

import numpy as np
import onnx

from kiosk.graphs import MANIFEST, SHIPPED
from kiosk.matching.default import GRAPH


def other_model(folder):
    """The shipped one with a trait left out and the rest in reverse order, so its templates have another size too."""
    shutil.copytree(SHIPPED, folder)
    model = onnx.load(folder / GRAPH)
    output = model.graph.output[0]
    size = output.type.tensor_type.shape.dim[1]
    kept = np.arange(size.dim_value).reshape(3, -1)[:, :0:-1].ravel()
    model.graph.initializer.append(onnx.numpy_helper.from_array(kept, "kept"))
    model.graph.node.append(onnx.helper.make_node("Gather", [output.name, "kept"], ["other"], axis=1))
    output.name, size.dim_value = "other", len(kept)
    onnx.save(model, folder / GRAPH)
    hashes = json.loads((folder / MANIFEST).read_text())
    hashes[GRAPH] = hashlib.sha256((folder / GRAPH).read_bytes()).hexdigest()
    (folder / MANIFEST).write_text(json.dumps(hashes))
    return folder
