"""What an enrolment shows: its steps, the live view and a finding."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from kiosk.daemon.protocol.people import Scanning
from kiosk.daemon.protocol.public import Display, Phase, Preview, Turn
from kiosk.tui.public.messages import guidance
from kiosk.tui.public.words import words_in
from kiosk.tui.text import Line, put
from kiosk.tui.widgets.mirror import Mirror
from kiosk.tui.widgets.sign import Sign, Symbol

STEPS = ("Details", "Consent", "Scan", "Duplicates", "Trial")
METER = 16  # cells


class Steps(Static):
    def show(self, step: str | None) -> None:
        """None: all are done."""
        now = STEPS.index(step) if step else len(STEPS)
        done = [f"[$success]✓ {name}[/]" for name in STEPS[:now]]
        ahead = [f"[b $primary]● {name}[/]" if name == step else f"[$quiet]○ {name}[/]" for name in STEPS[now:]]
        self.update(" [$rule]──[/] ".join(done + ahead))


class Live(Horizontal):
    """The mirror, with what to do beside it."""

    def __init__(self, intro: str) -> None:
        super().__init__(classes="live")
        self.intro = intro
        self.mirror = Mirror()

    def compose(self) -> ComposeResult:
        yield self.mirror
        with Vertical(classes="beside"):
            yield Line(self.intro)
            yield Line(classes="guidance")
            yield Static(id="meters")

    def show(self, item: Display | Preview) -> None:
        if isinstance(item, Preview):
            self.mirror.show(item)
        elif item.phase is Phase.ENROLLING:
            self.mirror.guide(item.hint, item.turn, item.progress)
            put(self, ".guidance", guidance(words_in(item.screen.language), item.hint, item.turn))
            self.set_class(bool(item.hint), "amiss")

    def measure(self, scanning: Scanning) -> None:
        turns = (f"[$success]✓ {turn}[/]" if turn in scanning.done else f"[$quiet]○ {turn}[/]" for turn in Turn)
        quality = _meter("Quality", scanning.quality, "$success" if scanning.quality >= 0.5 else "$warning")
        lines = Content.from_markup("\n".join((_meter("Progress", scanning.progress, "$success"), quality, "", *turns)))
        self.query_one("#meters", Static).update(lines, layout=False)


class Finding(Vertical):
    def __init__(self, symbol: Symbol, title: str, text: str) -> None:
        super().__init__(Sign(symbol), Line(title, classes="title"), Line(text, classes="text"))


def _meter(label: str, part: float, colour: str) -> str:
    filled = round(min(max(part, 0), 1) * METER)
    return f"[$quiet]{label:9}[/][{colour}]{'━' * filled}[/][$rule]{'━' * (METER - filled)}[/] {part:4.0%}"
