"""Importing a roster. It adds people without a face or consent, so nobody can enter until they are enrolled."""

import re
from collections import defaultdict
from contextlib import suppress

from kiosk.gallery.dates import NOTHING, day_comes_first, read_date
from kiosk.gallery.directory import Member
from kiosk.gallery.errors import Damaged, Invalid
from kiosk.gallery.fields import clean_id, same, same_card
from kiosk.gallery.gallery import Gallery
from kiosk.gallery.people import Changes
from kiosk.gallery.records import Action, RosterRow
from kiosk.gallery.sheet import Line, read_sheet


def import_roster(gallery: Gallery, content: bytes, apply: bool = False, *, by: str) -> list[RosterRow]:
    """What each row does or, without `apply`, would do. An empty cell changes nothing, and a bad row is passed over."""
    lines = read_sheet(content)
    day_first = day_comes_first(line.cells.get("expires", "") for line in lines)
    clashes, done, rows = _clashes(lines), set(), []
    with gallery.transaction() if apply else gallery.vault.reading():
        index = gallery.directory.index
        padded = {
            key.lstrip("0"): member.details.id for key, member in index.by_id.items() if re.fullmatch(r"0\d+", key)
        }
        planned = []
        for line in lines:
            person, name = line.cells.get("id", "")[:256], line.cells.get("name", "")[:256]
            try:
                if problem := line.problem or clashes.get(line.number):
                    raise Invalid(problem)
                person = clean_id(_number(line.cells.get("id", ""), "ID"))
                old = index.by_id.get(same(person))
                if not old and person in padded:
                    raise Invalid(f"the ID may be {padded[person]} with its zeros lost; format that column as text")
                new = _changed(gallery, person, old, _changes(line, day_first))
            except (Invalid, Damaged) as error:
                rows.append(RosterRow(line.number, person, name, "error", str(error)))
                continue
            held = new.details
            action: Action = "unchanged" if new == old or same(person) in done else "update" if old else "add"
            rows.append(RosterRow(line.number, held.id, held.name, action, "", held.groups, held.card, held.expires))
            if action != "unchanged":
                planned.append((new, action))
                done.add(same(person))
        for member, action in planned if apply else []:
            gallery.directory.save(member)
            text = "Added from a roster" if action == "add" else "Changed by a roster"
            gallery.audit.append("roster", action, text, person=member.details.id, admin=by)
    return rows


def _changed(gallery: Gallery, person: str, old: Member | None, changes: Changes) -> Member:
    return gallery.people.changed(old, changes) if old else gallery.people.newcomer(person, changes)


def _changes(line: Line, day_first: bool | None) -> Changes:
    cells, changes = line.cells, Changes()
    if "name" in cells:
        changes["name"] = cells["name"]
    if groups := [name.strip() for name in re.split("[,;|\n]", cells.get("groups", "")) if name.strip()]:
        changes["groups"] = groups
    if "card" in cells and cells["card"].lower() not in NOTHING:
        changes["card"] = _number(cells["card"], "card number")
    if "pin" in cells:
        changes["pin"] = _number(cells["pin"], "PIN")
    if "expires" in cells and cells["expires"].lower() not in NOTHING:
        changes["expires"] = read_date(cells["expires"], day_first)
    return changes


def _number(text: str, what: str) -> str:
    """Undoes a spreadsheet's number format, where no digit was lost."""
    if text.isdigit():
        return text
    if power := re.fullmatch(r"(\d)[.,]?(\d*)[eE]\+(\d{1,3})", text):
        if len(power[2]) != int(power[3]):
            raise Invalid(f"a spreadsheet rounded the {what} to {text}; format that column as text")
        return power[1] + power[2]
    if re.fullmatch(r"\d{1,3}([,'’\s]\d{3})+(\.00?)?|\d{1,3}(\.\d{3}){2,}", text):
        text = re.sub(r"\D", "", re.sub(r"\.00?$", "", text))
    return re.sub(r"^(\d+)[.,]00?$", r"\1", text)


def _clashes(lines: list[Line]) -> dict[int, str]:
    """Rows that disagree over an ID or a card. Which is right cannot be known, so none is applied."""
    sharing: dict[tuple[str, str], list[Line]] = defaultdict(list)
    for line in lines:
        for field, what, key in (("id", "ID", same), ("card", "card", same_card)):
            if (text := line.cells.get(field, "")) and text.lower() not in NOTHING:
                with suppress(Invalid):  # that row is refused anyway
                    sharing[what, key(_number(text, what))].append(line)
    clashes = {}
    for (what, _), alike in sharing.items():
        if other := next((line for line in alike if line.cells != alike[0].cells), None):
            for line in alike:
                rival = other if line.cells == alike[0].cells else alike[0]
                clashes[line.number] = f"line {rival.number} has the same {what}; keep one of them"
    return clashes
