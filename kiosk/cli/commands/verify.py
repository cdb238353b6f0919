"""`kiosk verify` and `kiosk identify`: an attempt at the sensor, or an admin's test from a file."""

from argparse import Namespace
from pathlib import Path

from kiosk.cli.main import Commands
from kiosk.cli.output import REFUSED, SUCCESS, report


def register(commands: Commands) -> None:
    verify = commands.add_parser("verify", help="check a face against one enrolled person")
    verify.add_argument("person", metavar="ID")
    identify = commands.add_parser("identify", help="search for a face among everyone enrolled")
    identify.set_defaults(person=None)
    for parser in (verify, identify):
        parser.add_argument(
            "--from",
            dest="capture",
            type=Path,
            metavar="CAPTURE",
            help="an admin's test from a file or folder: logged, opens nothing, and counts toward no lockout",
        )
        parser.add_argument("--json", action="store_true", help="print the result as one JSON object")
        parser.set_defaults(run=run)


def run(arguments: Namespace) -> int:
    accepted = _from_file(arguments) if arguments.capture else _at_sensor(arguments)
    return SUCCESS if accepted else REFUSED


def _from_file(arguments: Namespace) -> bool:
    from msgspec.structs import asdict

    from kiosk.capture.read import read_capture
    from kiosk.cli.session import signed_in
    from kiosk.daemon.frames import pack_capture
    from kiosk.daemon.protocol.people import TryCapture

    frames = pack_capture(read_capture(arguments.capture))
    with signed_in() as client:
        result = client.call(TryCapture(frames, arguments.person))
    words = f"accepted: {result.name} ({result.person})" if result.accepted else f"refused: {result.text}"
    if result.score is not None:
        shown = result.score - (not result.accepted) * 0.005  # so that a near miss is not rounded up to the threshold
        words += f"; score {shown:.2f}, threshold {result.threshold:.2f}"
    report(arguments.json, asdict(result), words)
    return result.accepted


def _at_sensor(arguments: Namespace) -> bool:
    from kiosk.access.verdicts import Outcome
    from kiosk.cli.session import START_WAIT_S
    from kiosk.daemon.client import Client, Socket
    from kiosk.daemon.protocol.public import AwaitVerdict, GetStatus, Start
    from kiosk.errors import KioskError
    from kiosk.face.problems import REASONS

    with Client(Socket.PUBLIC, wait_s=START_WAIT_S) as client:
        verdict = client.call(AwaitVerdict(client.call(Start(arguments.person))))
        if verdict.outcome is Outcome.FAULT:
            status = client.call(GetStatus())
            if status.sensor == "off":
                raise KioskError('there is no sensor: the source is "none"; set sensor.source, or use --from')
            if status.sensor != "ok":
                raise KioskError(status.sensor_detail or f"the sensor is {status.sensor}")
            raise KioskError("the attempt failed; see the daemon's log")
    accepted = verdict.outcome is Outcome.GRANTED
    words = f"accepted: {verdict.name}" if accepted else verdict.outcome.replace("_", " ")
    words += f": {REASONS[verdict.hint]}" if verdict.hint else ""
    words += f"; wait {verdict.wait_s} s" if verdict.wait_s else ""
    record = {"accepted": accepted, "reason": verdict.outcome, "text": words, "name": verdict.name}
    report(arguments.json, record | {"wait_s": verdict.wait_s}, words)
    return accepted
