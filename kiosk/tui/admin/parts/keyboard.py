"""A keyboard on the screen, for a touch panel without a real one."""

from rich.text import Text
from textual import events
from textual.widget import Widget

ROWS = (
    (*"1234567890-", "Del"),
    (*"qwertyuiop/", "Tab"),
    (*"asdfghjkl:+", "Enter"),
    ("Shift", *"zxcvbnm,.", "Space", "Esc"),
)
SHIFTED = dict(zip("1234567890-/:+,.", "!@#$%^&*()_?;='\"", strict=True))
NAMED = {"Del": "backspace", "Tab": "tab", "Enter": "enter", "Esc": "escape"}


class Keyboard(Widget):
    """One widget and not one for each key, as every screen carries it."""

    COMPONENT_CLASSES = {"keyboard--key"}  # noqa: RUF012
    shifted = False

    @property
    def _key_size(self) -> tuple[int, int]:
        return max(1, self.size.width // len(ROWS[0])), max(1, self.size.height // len(ROWS))

    def render(self) -> Text:
        (width, height), style = self._key_size, self.get_component_rich_style("keyboard--key")
        lines = []
        for row in ROWS:
            lines.append(Text(" ").join(Text(self._label(key).center(width - 1), style) for key in row))
            lines += [Text()] * (height - 1)
        return Text("\n").join(lines)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        (width, height), place = self._key_size, event.get_content_offset(self)
        if place is None or place.x >= width * len(ROWS[0]):
            return
        label = self._label(ROWS[place.y // height][place.x // width])
        self.shifted = label == "Shift" and not self.shifted
        self.refresh()
        if label in NAMED:
            self.app.post_message(events.Key(NAMED[label], None))
        elif label != "Shift":
            self.app.post_message(events.Key("space", " ") if label == "Space" else events.Key(label, label))

    def _label(self, key: str) -> str:
        return SHIFTED.get(key, key.upper()) if self.shifted and len(key) == 1 else key
