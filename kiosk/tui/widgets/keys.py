"""Keys on the screen, for a touch panel. A touch does exactly what the real key does."""

from textual import events
from textual.widgets import Static


class TouchKey(Static):
    """`key` is one character, or a key's name such as "enter"."""

    def __init__(self, label: str, key: str, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(label, markup=False, id=id, classes=classes)
        self.key = key

    def on_mouse_down(self, event: events.MouseDown) -> None:
        event.stop()
        self.app.post_message(events.Key(self.key, self.key if len(self.key) == 1 else None))
