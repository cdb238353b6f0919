"""Colours, in a full form and in a form for the raw Linux console."""

import os

from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import Theme

# The greys are nearly neutral, so that a 256-colour terminal rounds them to its grey ramp and not to navy.
FULL = Theme(
    name="kiosk",
    primary="#4da3ff",
    secondary="#9aa0a8",
    accent="#4da3ff",
    success="#35d07f",
    warning="#ffc145",
    error="#ff5d6c",
    foreground="#e9ebed",
    background="#111214",
    surface="#1f2125",
    panel="#31343b",
    variables={
        "quiet": "#9aa0a8",
        "rule": "#41454d",
        "chosen": "#4da3ff",
        "block-cursor-foreground": "#111214",
        "block-cursor-blurred-background": "#31343b",
        "input-selection-background": "#2b5d96",
        "footer-background": "#1f2125",
        "scrollbar": "#41454d",
        "scrollbar-background": "#111214",
    },
)

# The console's own palette, so that nothing is rounded. It has bright colours for letters, but not for backgrounds.
CONSOLE = Theme(
    name="kiosk-console",
    primary="#55ffff",
    secondary="#aaaaaa",
    accent="#55ffff",
    success="#55ff55",
    warning="#ffff55",
    error="#ff5555",
    foreground="#ffffff",
    background="#000000",
    surface="#0000aa",
    panel="#0000aa",
    text_alpha=1,
    variables={
        "quiet": "#aaaaaa",
        "rule": "#555555",
        "chosen": "#00aaaa",
        "block-cursor-foreground": "#000000",
        "block-cursor-background": "#00aaaa",
        "block-cursor-text-style": "none",
        "block-cursor-blurred-background": "#0000aa",
        "input-cursor-background": "#aaaaaa",
        "input-selection-background": "#00aaaa",
        "footer-background": "#0000aa",
        "scrollbar": "#aaaaaa",
        "scrollbar-background": "#000000",
    },
)


def on_console() -> bool:
    return os.environ.get("TERM", "").startswith(("linux", "vt"))


class ConsoleGlyphs(LineFilter):
    """Swaps the glyphs that console fonts lack for ones that they all have."""

    SWAPS = str.maketrans("╭╮╰╯━╸╺▼▲●○✓✗…⏎–—›≥", "┌┐└┘───v^*o+x.<-->>")
    SWAPS |= dict.fromkeys(map(ord, "▔▁▂▃▄▅▆▇▀▉▊▋▌▍▎▏▐▕"), ord(" "))

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text.translate(self.SWAPS), style, control) for text, style, control in segments]
