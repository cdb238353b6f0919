"""From a verdict to each output, through the real daemon; and how fast missed events are caught up.

    python -m benchmarks.doors [--attempts N] [--backlog N]

The clock starts at the time in the verdict's audit entry, so it includes writing that entry to disk. With OSDP the
entry waits for the controller, so there it starts at the grant. The GPIO chip is a stand-in, the controller is
libosdp's on a pseudo-terminal, and the broker is mosquitto on loopback with TLS.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from unittest.mock import patch

from kiosk.config.paths import Paths, Socket
from kiosk.daemon.protocol.doors import Grant, PresentCard
from kiosk.daemon.protocol.public import AwaitVerdict, EnterPin, GetStatus, Watch
from kiosk.doors import controller, link, relay
from kiosk.doors.events import history
from kiosk.doors.settings import OsdpSettings, RelaySettings
from tests.appliance import KIOSK, Appliance, wait_for
from tests.doors.hardware import Chip, Wire
from tests.doors.peers import ADDRESS, KEY, Mosquitto, Panel
from tests.doors.scripted import ScriptedDaemon, running
from tests.doors.services import service

CARD, PIN = "12345", "7391"


@contextmanager
def appliance(config: str = "") -> Iterator[tuple[Appliance, ExitStack]]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Appliance(folder, config, source="none") as kiosk,
        ExitStack() as stack,
    ):
        os.environ["KIOSK_STATE"] = str(kiosk.paths.state)
        kiosk.enrol("1001", card=CARD, pin=PIN)
        yield kiosk, stack


def come_in(kiosk: Appliance, attempts: int) -> None:
    screen, reader = kiosk.client(), kiosk.client(Socket.CARDS)
    wait_for(lambda: screen.call(GetStatus()).door_output)
    for _ in range(attempts):
        reader.call(PresentCard(CARD))
        asking = next(shown for shown in screen.stream(Watch()) if shown.phase == "pin")
        screen.call(EnterPin(PIN))
        assert screen.call(AwaitVerdict(asking.attempt)).outcome == "granted"
        time.sleep(0.3)  # the pulse ends, and the daemon's rate limits are kept


def latency(output: str, starts_ns: list[int], ends_ns: list[int]) -> None:
    spans_ms = sorted((end - start) / 1e6 for start, end in zip(starts_ns, ends_ns, strict=True))
    p95_ms = statistics.quantiles(spans_ms, n=20, method="inclusive")[-1]
    print(f"| {output} | {statistics.median(spans_ms):.1f} | {p95_ms:.1f} | {spans_ms[-1]:.1f} |", flush=True)


def relay_and_listeners(attempts: int) -> None:
    chip, printed_ns = Chip(), []
    with appliance() as (kiosk, stack):
        broker = stack.enter_context(closing(Mosquitto()))
        stack.enter_context(service(kiosk.paths, "mqtt", broker.settings()))
        stack.enter_context(patch("gpiod.request_lines", chip.request))
        checked = stack.enter_context(patch.object(link, "is_fresh", wraps=link.is_fresh))
        stack.enter_context(running(relay.serve(RelaySettings(17, False, pulse_s=0.1))))
        command = [*KIOSK, "events", "--follow", "--json", "--after", "0"]
        events = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
        stack.callback(events.kill)
        lines = iter(events.stdout or ())
        next(lines)
        stamps = (time.monotonic_ns() for line in lines if b'"kind": "granted"' in line)
        threading.Thread(target=printed_ns.extend, args=(stamps,), daemon=True).start()
        wait_for(lambda: broker.payloads("health"))

        come_in(kiosk, attempts)
        wait_for(lambda: len(broker.payloads("attempt")) == len(printed_ns) == attempts)
        clock_ns = time.time_ns() - time.monotonic_ns()
        verdicts_ns = [int(event.time.timestamp() * 1e9) - clock_ns for event in history() if event.kind == "granted"]
        published_ns = [at_ns for _, payload, at_ns in broker.heard if '"kind": "granted"' in payload]
        released_ns = [at_ns for at_ns, high in chip.driven if high]
        latency("Relay: line set", verdicts_ns, released_ns)
        issued_ns = [call.args[0].issued_ns for call in checked.call_args_list]
        latency("Relay: the part after the entry is on disk", issued_ns, released_ns)
        latency("MQTT: at a subscriber", verdicts_ns, published_ns)
        latency("`kiosk events --follow --json`: line read", verdicts_ns, printed_ns)


def osdp(attempts: int) -> None:
    issued_ns, queued_ns, offer = [], [], controller.Controller.grant

    def timed(self: controller.Controller, grant: Grant) -> None:
        offer(self, grant)
        queued_ns.append(time.monotonic_ns())
        issued_ns.append(grant.issued_ns)

    with appliance("[door]\ncontroller = true") as (kiosk, stack):
        wire = stack.enter_context(closing(Wire()))
        stack.enter_context(patch.object(controller.Controller, "grant", timed))
        stack.enter_context(running(controller.serve(OsdpSettings(wire.port, KEY.hex(), ADDRESS))))
        wait_for(lambda: any(event.reason == "controller_offline" for event in history()))
        panel = stack.enter_context(closing(Panel(wire)))
        panel.answers += ["Green"] * attempts
        wait_for(lambda: panel.secure)
        come_in(kiosk, attempts)
        latency("OSDP: card ready for the next poll", issued_ns, queued_ns)
        latency("OSDP: card at a controller that polls every 50 ms", issued_ns, panel.heard_ns)


def backlog(count: int) -> None:
    """From a scripted daemon, so that it times the MQTT service alone."""
    with tempfile.TemporaryDirectory() as folder, closing(Mosquitto()) as broker:
        paths = Paths.under(folder)
        (paths.state / "mqtt-bookmark.json").write_text('{"cursor": 0}')
        with closing(ScriptedDaemon(paths)) as daemon:
            for _ in range(count):
                daemon.happen("refused")
            with service(paths, "mqtt", broker.settings()):
                wait_for(lambda: any(f'"cursor": {count},' in heard[1] for heard in broker.heard[-9:]), 600)
        times_ns = [at_ns for topic, _, at_ns in broker.heard if topic.endswith("/events")]
        print(f"| {count:,} | {(times_ns[-1] - times_ns[0]) / 1e9:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--attempts", type=int, default=60)
    parser.add_argument("--backlog", type=int, default=1000)
    arguments = parser.parse_args()
    print("| Verdict to | Median ms | 95% ms | Worst ms |\n|---|---|---|---|")
    relay_and_listeners(arguments.attempts)
    osdp(arguments.attempts)
    print("\n| Events missed by MQTT | Seconds to catch up |\n|---|---|")
    backlog(arguments.backlog)


if __name__ == "__main__":
    main()
