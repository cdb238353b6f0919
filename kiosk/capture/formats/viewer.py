"""The RealSense Viewer's snapshot: NAME.raw holds the counts, and NAME_metadata.csv their size and camera."""

import re
from pathlib import Path

import numpy as np

from kiosk.capture.calibration import Calibration
from kiosk.capture.folders import sibling
from kiosk.capture.frame import RangeImage
from kiosk.capture.limits import MAX_SIDECAR_BYTES, Malformed, check_size, contents

# A key and its value, as the Viewer writes them or a spreadsheet saves them again, perhaps with a decimal comma.
ROW = re.compile(r"""[\s,;|"]*([a-z][^,;|\t"]*)[\s,;|"]+(-?\d+,\d+|[^,;|\t"]*)""")
NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?(e[-+]?\d+)?")
UNIT = "Depth unit mm"  # our own addition: the Viewer leaves it out, and most cameras use 1 mm


def read(path: Path) -> RangeImage:
    name = f"{path.stem}_metadata.csv"
    if (sidecar := sibling(path, name)) is None:
        raise Malformed(f"its sidecar {name} is missing; the Viewer saves it beside the .raw")
    try:
        columns, rows, calibration = _describe(contents(sidecar, MAX_SIDECAR_BYTES).decode("utf-8-sig", "replace"))
    except Malformed as error:
        raise Malformed(f"its sidecar {sidecar.name} is wrong: {error}") from None
    data = contents(path)
    if len(data) != (size := 2 * columns * rows):
        cause = "the file is cut short" if len(data) < size else "the sidecar belongs to another file"
        raise Malformed(f"{cause}: {columns} × {rows} pixels take {size} bytes, and it has {len(data)}")
    return calibration.frame(np.frombuffer(data, "<u2").reshape(rows, columns))


def _describe(text: str) -> tuple[int, int, Calibration]:
    rows = (row for line in text.lower().splitlines() if (row := ROW.match(line[:200])))
    values = {" ".join(row[1].split()): row[2].strip() for row in rows}

    def number(key: str, default: str = "") -> float:
        value = values.get(key.lower(), default)
        if not NUMBER.fullmatch(value):
            raise Malformed(f"{key} is {value!r}, not a number" if value else f"it has no row for {key}")
        return float(value.replace(",", "."))

    if values.get("format", "z16") != "z16" or number("Bytes per pixel", "2") != 2:
        raise Malformed("it describes a colour or infrared picture; save a snapshot of the Depth stream")
    width, height = (int(min(abs(number(f"Resolution {axis}")), 1e18)) for axis in "xy")
    check_size(width, height)
    fields = {"fx": number("Fx"), "fy": number("Fy"), "cx": number("PPx"), "cy": number("PPy")}
    return width, height, Calibration.parse(fields | {"depth_unit_mm": number(UNIT, "1")})
