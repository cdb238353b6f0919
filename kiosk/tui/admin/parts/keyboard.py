"""A keyboard on the screen, for a touch panel without a real one."""

from rich.text import Text
from textual import events
from textual.widget import Widget

# Each layer's characters, row by row. Shift moves on to the next layer, for one key.
LAYERS = (
    ("1234567890-", "qwertyuiop/", "asdfghjkl:+", "zxcvbnm,."),
    ("!@#$%^&*()_", "QWERTYUIOP?", "ASDFGHJKL;=", "ZXCVBNM'\""),
    ("[]{}<>\\|~`¿", "áéíóúàèìòùñ", "äöüßâêîôûçå", "ÁÉÄÖÜÑÇÅæ"),
)
ENDS = ((), ("Del",)), ((), ("Tab",)), ((), ("Enter",)), (("Shift",), ("Space", "Esc"))
NAMED = {"Del": "backspace", "Tab": "tab", "Enter": "enter", "Esc": "escape"}


class Keyboard(Widget):
    """One widget and not one for each key, as every screen carries it."""

    COMPONENT_CLASSES = {"keyboard--key", "keyboard--other"}  # noqa: RUF012
    shifts = 0

    @property
    def _rows(self) -> list[tuple[str, ...]]:
        return [(*first, *row, *last) for row, (first, last) in zip(LAYERS[self.shifts], ENDS, strict=True)]

    @property
    def _key_size(self) -> tuple[int, int]:
        return max(1, self.size.width // len(self._rows[0])), max(1, self.size.height // len(ENDS))

    def render(self) -> Text:
        """Chequered, as there is no room for gaps between the keys."""
        width, height = self._key_size
        styles = [self.get_component_rich_style(f"keyboard--{name}") for name in ("key", "other")]
        lines = [
            Text.assemble(*(((key * (line == 0)).center(width), styles[(x + y) % 2]) for x, key in enumerate(row)))
            for y, row in enumerate(self._rows)
            for line in range(height)
        ]
        return Text("\n").join(lines)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        (width, height), place = self._key_size, event.get_content_offset(self)
        if place is None or place.x >= width * len(self._rows[0]):
            return
        label = self._rows[place.y // height][place.x // width]
        self.shifts = (self.shifts + 1) % len(LAYERS) if label == "Shift" else 0
        self.refresh()
        if label in NAMED:
            self.app.post_message(events.Key(NAMED[label], None))
        elif label != "Shift":
            self.app.post_message(events.Key("space", " ") if label == "Space" else events.Key(label, label))
