"""A report of what is held on someone, in words for them to read."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any


def report_lines(report: dict[str, Any]) -> Iterator[str]:
    """`report` is as `Gallery.report` gives it."""
    looks = f"{report['looks']} scan(s) of its 3D shape, and the numbers derived from them; no photograph"
    facts = {
        "ID": report["id"],
        "Groups": ", ".join(report["groups"]),
        "Card": report["card"],
        "PIN": report["has_pin"] and "set; held only as a digest",
        "Face": report["looks"] and looks,
        "Suspended": "yes" if report["suspended"] else "no",
        "Failures in a row": report["failures_in_a_row"],
        "Last day": report["expires"],
        "Last let in": report["last_seen"] and _local(report["last_seen"]),
    }
    yield f"What this kiosk holds on {report['name']}"
    yield ""
    yield from (f"{label + ':':<19}{value or 'none'}" for label, value in facts.items())
    for consent in report["consents"]:
        how = f"{consent['method']}, to notice {consent['notice_version']}, recorded by {consent['admin']}"
        yield f"{'Consent:':<19}{_local(consent['time'])}, {how}"
    for notice in filter(None, report["notices"]):
        yield from ("", f"Notice {notice['version']}", *(f"  {line}".rstrip() for line in notice["text"].splitlines()))
    yield from ("", "History")
    for event in report["history"]:
        score = f", score {event['score']:.2f}" if "score" in event else ""
        admin = f", by {event['admin']}" if "admin" in event else ""
        yield f"  {_local(event['time'])}  {event.get('text') or event['kind']}{score}{admin}"


def _local(time: str) -> str:
    return f"{datetime.fromisoformat(time).astimezone():%Y-%m-%d %H:%M:%S %Z}"
