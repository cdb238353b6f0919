"""Signing in, and the first run."""

import secrets
from collections.abc import Awaitable

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Grid, Vertical

from kiosk.config.paths import Paths, Socket
from kiosk.daemon.async_client import AsyncClient
from kiosk.daemon.protocol.admin import SetUp, SignIn
from kiosk.errors import KioskError
from kiosk.tui.admin.parts.fields import passphrase_fields
from kiosk.tui.admin.parts.form import Field, Form, Values
from kiosk.tui.admin.parts.frame import Buttons, Frame, Result, button
from kiosk.tui.admin.parts.link import Link
from kiosk.tui.text import Line
from kiosk.tui.widgets.headline import Headline
from kiosk.tui.widgets.picture import Ink

WORDS_ASKED = 2


async def sign_in(paths: Paths, name: str, passphrase: str) -> Link:
    """Raises a plain `KioskError`, as there is no session yet that a refusal could end."""
    client = None
    try:
        client = await AsyncClient.connect(Socket.ADMIN, paths)
        return Link(client, await client.call(SignIn(name, passphrase)))
    except KioskError as error:
        if client:
            client.close()
        raise KioskError(str(error)) from error


class Gate(Frame[Result]):
    """A box around one form, whose result ends the screen."""

    def __init__(self, heading: str, intro: str) -> None:
        super().__init__()
        self.heading, self.intro = heading, intro

    def form(self) -> ComposeResult:
        raise NotImplementedError

    def body(self) -> ComposeResult:
        with Vertical(id="box") as box:
            box.border_title = self.heading
            yield Line(self.intro, classes="intro")
            yield from self.form()

    def on_form_done(self, event: Form.Done) -> None:
        self.dismiss(event.result)  # type: ignore[arg-type]


class SignInScreen(Gate[Link]):
    def __init__(self, paths: Paths, why: str) -> None:
        super().__init__("Sign in", why)
        self.paths = paths

    def body(self) -> ComposeResult:
        yield (title := Headline())
        title.show("Kiosk", Ink.PRIMARY)
        yield from super().body()

    def form(self) -> ComposeResult:
        self.passphrase = Field("passphrase", "Passphrase", required=True, secret=True, longest=1024)
        yield Form([Field("name", "Name", required=True), self.passphrase], self._submit, "Sign in")

    async def _submit(self, values: Values) -> Link:
        self.passphrase.entry.value = ""
        return await sign_in(self.paths, values["name"], values["passphrase"])


class FirstAdmin(Gate[tuple[Values, str]]):
    """Gives what was typed, and the recovery phrase."""

    def __init__(self, client: AsyncClient) -> None:
        intro = "Welcome. This kiosk has no gallery yet. Create its first admin, who will be an owner."
        super().__init__("Set-up 1 of 3: the first admin", intro)
        self.client = client

    def form(self) -> ComposeResult:
        def strong(passphrase: str) -> Awaitable[str]:
            return self.client.call(SetUp("admin", passphrase, check_only=True))

        yield Form([Field("name", "Name", required=True), *passphrase_fields(strong)], self._submit, "Create")

    async def _submit(self, values: Values) -> tuple[Values, str]:
        return values, await self.client.call(SetUp(values["name"], values["passphrase"]))


class ShowPhrase(Gate[None]):
    def __init__(self, words: list[str]) -> None:
        intro = (
            "Write this on paper and keep it away from the kiosk. It is shown only now. "
            "It is the only way to open the gallery or a backup once the kiosk's own key is lost."
        )
        super().__init__("Set-up 2 of 3: the recovery phrase", intro)
        self.words = words

    def form(self) -> ComposeResult:
        yield Grid(*(Line(f"{number:>2}. {word}") for number, word in enumerate(self.words, 1)), id="phrase")
        yield Buttons(button("I have written it down", "primary", name="dismiss"))


class RepeatPhrase(Gate[bool]):
    BINDINGS = [Binding("escape", "dismiss(False)", "Show it again")]  # noqa: RUF012

    def __init__(self, words: list[str]) -> None:
        super().__init__("Set-up 2 of 3: the recovery phrase", "Check your copy by typing these words of it.")
        self.asked = {n + 1: words[n] for n in sorted(secrets.SystemRandom().sample(range(len(words)), WORDS_ASKED))}

    def form(self) -> ComposeResult:
        fields = [Field(f"word{number}", f"Word {number}", required=True) for number in self.asked]
        yield Form(fields, self._submit, "Continue", button("Show it again", name="dismiss(False)"))

    async def _submit(self, values: Values) -> bool:
        for number, word in self.asked.items():
            if values[f"word{number}"].casefold() != word.casefold():
                raise KioskError(f"word {number} is not the one that was shown")
        return True
