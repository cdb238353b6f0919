"""The live depth preview, inside the outline to stand in, which doubles as a progress ring."""

import asyncio
import time

import numpy as np

from kiosk.daemon.protocol.public import Preview, Turn
from kiosk.face.problems import Hint
from kiosk.tui.widgets.canvas import Canvas
from kiosk.tui.widgets.picture import Ink, Picture
from kiosk.tui.widgets.relief import relief

PREVIEW_SIZE = 128
OVAL = 0.8  # the outline's width over its height
FRAMES_PER_S = 20
LARGEST = 96  # pixels: more would cost time and show nothing new
# The picture is a mirror, so the person's left is the screen's left.
ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}


class Mirror(Canvas):
    preview: Preview | None = None
    hint: Hint | None = None
    turn: Turn | None = None
    progress = 0.0
    _due_s = 0.0
    _waiting = False

    def show(self, preview: Preview | None) -> None:
        self.preview = preview
        self._redraw_in_turn()

    def guide(self, hint: Hint | None, turn: Turn | None = None, progress: float = 0.0) -> None:
        if (hint, turn, progress) != (self.hint, self.turn, self.progress):
            self.hint, self.turn, self.progress = hint, turn, progress
            self._redraw_in_turn()

    def _redraw_in_turn(self) -> None:
        """At most FRAMES_PER_S times a second, and always with the newest frame."""
        if not self._waiting:
            now_s = time.monotonic()
            wait_s = max(self._due_s - now_s, 0)
            self._waiting, self._due_s = True, now_s + wait_s + 1 / FRAMES_PER_S
            asyncio.get_running_loop().call_later(wait_s, self.redraw)

    def redraw(self) -> None:
        self._waiting = False
        super().redraw()

    def draw(self, picture: Picture) -> None:
        side = min(picture.height, int(picture.width / (OVAL + 0.44)), LARGEST) // 2 * 2  # an arrow fits on each side
        if side < 8:
            return
        thickness = max(1.6, side / 32)
        radius_y = side / 2 - thickness / 2
        radius_x = radius_y * OVAL
        x, y = picture.x / radius_x, picture.y / radius_y
        reach = np.maximum(np.hypot(x, y), 1e-3)
        outside = (reach - 1) * reach / np.maximum(np.hypot(x / radius_x, y / radius_y), 1e-3)
        if self.preview:
            # A person who stands to one side still sees themselves, faintly.
            beyond = 0.3 * np.clip((side / 2 - np.hypot(picture.x, picture.y)) / (side / 12), 0, 1)
            clear = np.clip(np.abs(outside) - thickness, 0, 1)  # a dark margin keeps the ring apart from the face
            shown = np.where(outside < 0, 1, beyond) * clear
            picture.paint(self._face(self.preview, picture, side) * shown, Ink.FOREGROUND)
        ring = picture.edge(np.abs(outside) - thickness / 2)
        done = np.arctan2(x, -y) % (2 * np.pi) < 2 * np.pi * self.progress
        ink = Ink.QUIET if self.hint is Hint.NO_FACE else Ink.WARNING if self.hint else Ink.PRIMARY
        picture.paint(ring * ~done, ink)
        picture.paint(ring * done, Ink.SUCCESS)
        if way := ARROWS.get(self.hint or self.turn or ""):
            self._arrow(picture, way, radius_x, radius_y, ink)

    @staticmethod
    def _face(preview: Preview, picture: Picture, side: int) -> np.ndarray:
        rows, columns = picture.codes.shape
        face = relief(preview, side // picture.pixel_height, side)
        face = face[:, max(0, side - columns) // 2 :][:, :columns]
        whole = np.zeros((rows, columns), np.float32)
        top, left = (rows - face.shape[0]) // 2, (columns - face.shape[1]) // 2
        whole[top : top + face.shape[0], left : left + face.shape[1]] = face
        return whole

    @staticmethod
    def _arrow(picture: Picture, way: tuple[int, int], radius_x: float, radius_y: float, ink: Ink) -> None:
        """A chevron on the side to move to. Up and down get one in each corner, as there is no room above."""
        (dx, dy), size = way, radius_y / 5
        corners = ((-dx / 2 - dy, -dy / 2 - dx), (dx / 2, dy / 2), (-dx / 2 + dy, -dy / 2 + dx))
        across = radius_x + size * (1.4 if dx else 1.1)
        places = [(side * across, dy * 0.78 * radius_y) for side in ((dx,) if dx else (-1, 1))]
        paths = [[(left + x * size, top + y * size) for x, y in corners] for left, top in places]
        picture.strokes(paths, max(1.8, size / 2), ink)
