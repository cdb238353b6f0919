"""`kiosk status`: whether the daemon runs and sees, and for an admin its whole health."""

from argparse import Namespace
from typing import TYPE_CHECKING

from kiosk.cli.main import Commands
from kiosk.cli.output import SUCCESS, report, say

if TYPE_CHECKING:
    from kiosk.daemon.protocol.admin import Health
    from kiosk.daemon.protocol.public import Status


def register(commands: Commands) -> None:
    parser = commands.add_parser("status", help="show the state of the daemon and its sensor")
    parser.add_argument("--health", action="store_true", help="sign in, and add the gallery, key, scores and timings")
    parser.add_argument(
        "--reset-tightening", action="store_true", help="for an owner: take back what the daemon added to the threshold"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> int:
    from msgspec import to_builtins

    from kiosk.cli.session import START_WAIT_S, signed_in
    from kiosk.daemon.client import Client, Socket
    from kiosk.daemon.protocol.admin import GetHealth, ResetTightening
    from kiosk.daemon.protocol.public import GetStatus

    result: Health | Status
    if arguments.health or arguments.reset_tightening:
        with signed_in() as client:
            if arguments.reset_tightening:
                client.call(ResetTightening())
            result = health = client.call(GetHealth())
        rows = _status_rows(health.status) + _health_rows(health)
    else:
        with Client(Socket.ADMIN, wait_s=START_WAIT_S) as client:
            result = status = client.call(GetStatus())
        rows = _status_rows(status)
    if arguments.json:
        report(True, to_builtins(result), "")
    else:
        for title, value in rows:
            say(f"{title:<14}{value}")
    return SUCCESS


def _status_rows(status: "Status") -> list[tuple[str, object]]:
    rate = f"{status.frames_per_s:.0f} frames a second" if status.frames_per_s else ""
    return [
        ("daemon", f"running, version {status.version}"),
        ("gallery", "open" if status.set_up else "none yet; run `kiosk init`"),
        ("mode", status.mode),
        ("sensor", "; ".join(filter(None, [status.sensor, status.sensor_detail, rate]))),
        ("door output", "connected" if status.door_output else "none connected"),
    ]


def _health_rows(health: "Health") -> list[tuple[str, object]]:
    scores = health.scores
    estimate = f"about {scores.estimated_fmr:.0e}, from {scores.impostor_pairs:,} pairs" if scores.estimated_fmr else ""
    return [
        ("people", health.people),
        ("key", health.key_protection),
        ("last backup", f"{health.last_backup.astimezone():%Y-%m-%d %H:%M}" if health.last_backup else "never"),
        ("model", health.model),
        ("threshold", f"{scores.threshold:.2f}, of which the daemon added {scores.tightened_by:.2f}"),
        ("false matches", estimate or "too few people to estimate"),
        *((stage, f"{taken_ms} ms") for stage, taken_ms in health.timings_ms.items()),
        *(("damaged", record) for record in health.damaged),
        *(("warning", warning) for warning in health.warnings),
    ]
