"""The four faces of the public screen. Each draws what it is given, and decides nothing."""

import re

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Grid, Horizontal, Vertical, VerticalScroll
from textual.widgets import Static

from kiosk.daemon.protocol.public import Display, Phase
from kiosk.tui.public.messages import Message, guidance
from kiosk.tui.public.words import Words
from kiosk.tui.text import Line, put
from kiosk.tui.widgets.headline import Headline
from kiosk.tui.widgets.keys import TouchKey
from kiosk.tui.widgets.mirror import Mirror
from kiosk.tui.widgets.picture import Ink
from kiosk.tui.widgets.sign import Sign, Symbol

ENTRY_SHOWN = 32  # the end of a longer ID


class Summary(Line):
    """As many whole sentences of the notice as fit."""

    def render(self) -> Text:
        sentences, shown = re.split(r"(?<=[.!?。])\s+", str(self.content)), Text()
        for count in range(1, len(sentences) + 1):
            longer = Text(" ".join(sentences[:count]) + " ..." * (count < len(sentences)))
            if shown and len(longer.wrap(self.app.console, max(1, self.size.width))) > self.size.height:
                break
            shown = longer
        return shown


class EntryPanel(Vertical):
    """At rest, and while an ID or a PIN is typed."""

    def compose(self) -> ComposeResult:
        with Horizontal(id="asking"):
            with Vertical(id="question"):
                yield Headline()
                yield Line(classes="advice")
                yield Line(id="typed")
            with Grid(id="keypad"):
                yield from (TouchKey(digit, digit) for digit in "123456789")
                yield TouchKey("", "*", id="clear")
                yield TouchKey("0", "0")
                yield TouchKey("", "enter", id="enter")
            yield Sign(Symbol.CARD, Ink.PRIMARY)
        yield Summary(id="summary")

    def show(self, words: Words, display: Display, message: Message, typed: str) -> None:
        labels, pin = words["labels"], display.phase is Phase.PIN
        self.set_class(display.mode == "card+pin+face" and not (pin or typed), "card-only")
        self.query_one(Headline).show(message.title, message.symbol.ink)
        put(self, ".advice", message.advice)
        put(self, "#typed", ("●" * len(typed) if pin else typed)[-ENTRY_SHOWN:] + "_")
        put(self, "#clear", f"*\n{labels['clear']}")
        put(self, "#enter", labels["enter"])
        put(self, "#summary", " ".join(display.notice.text.split()))
        for selector, title in ("#typed", labels["your_pin" if pin else "your_id"]), ("#summary", labels["privacy"]):
            if (box := self.query_one(selector, Static)).border_title != title:
                box.border_title = title


class LookingPanel(Vertical):
    def compose(self) -> ComposeResult:
        yield Mirror()
        yield Headline()
        yield Line(classes="advice")

    def show(self, words: Words, display: Display) -> None:
        progress = 0 if display.phase is Phase.LOOKING else display.progress  # a green ring would promise a grant
        self.query_one(Mirror).guide(display.hint, display.turn, progress)
        if display.phase is Phase.RECORDING:
            self.query_one(Headline).show(words["hints"]["recording"], Ink.ERROR)
        else:
            ink = Ink.WARNING if display.hint else Ink.FOREGROUND
            self.query_one(Headline).show(guidance(words, display.hint, display.turn), ink)
        trial = display.phase is Phase.ENROLLING and not display.turn
        put(self, ".advice", words["advice"][Phase.LOOKING if trial else display.phase])


class MessagePanel(Vertical):
    """A verdict, or a fault."""

    def compose(self) -> ComposeResult:
        yield Sign()
        yield Headline()
        yield Line(id="detail")
        yield Line(classes="advice")

    def show(self, message: Message) -> None:
        self.query_one(Sign).show(message.symbol)
        self.query_one(Headline).show(message.title, message.symbol.ink)
        put(self, "#detail", message.detail)
        put(self, ".advice", message.advice)
        self.set_classes(message.symbol.ink.name.lower())


class NoticePanel(Vertical):
    """The whole notice, to read or to agree to."""

    def compose(self) -> ComposeResult:
        with VerticalScroll(can_focus=False):
            yield Line(id="notice")
        with Horizontal(classes="choices"):
            yield TouchKey("", "9", id="earlier")
            yield TouchKey("", "3", id="further")
            yield TouchKey("", "*", id="close")
            yield TouchKey("", "0", id="decline")
            yield TouchKey("", "1", id="agree")

    def show(self, words: Words, display: Display) -> None:
        asking = display.phase is Phase.CONSENT
        self.set_class(asking, "asking")
        self.query_one(VerticalScroll).border_title = words["labels"]["consent" if asking else "privacy"]
        put(self, "#notice", display.notice.text.strip())
        for key in self.query(TouchKey):
            put(self, f"#{key.id}", f"{key.key}  {words['labels'][str(key.id)]}")

    def turn_page(self, key: str) -> None:
        text = self.query_one(VerticalScroll)
        if key in ("9", "pageup", "up"):
            text.scroll_page_up(animate=False)
        elif key in ("3", "pagedown", "down"):
            text.scroll_page_down(animate=False)
