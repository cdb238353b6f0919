"""Lays a card number out in the bits that an access controller expects."""

import re
from typing import NamedTuple


class Layout(NamedTuple):
    """An even parity bit, the facility code, the number, an odd parity bit; most significant bit first."""

    facility_bits: int
    number_bits: int
    parity_span: int  # how many data bits, from its own end, each parity bit covers; 0 for no parity bits


LAYOUTS = {
    "wiegand26": Layout(8, 16, 12),  # H10301
    "wiegand34": Layout(16, 16, 16),
    "wiegand37": Layout(16, 19, 18),  # H10304; the middle bit counts in both halves
    "raw32": Layout(0, 32, 0),  # a 4-byte serial number
    "raw56": Layout(0, 56, 0),  # a 7-byte serial number
}


def card_bits(card: str, layout: Layout, base: int, facility: int | None) -> str | None:
    """The bits as 0s and 1s. With no facility code given, the card's number includes it.

    A card may also be written as it is printed: "42:12345" is a facility code and a number, and "04:A1:B2" bytes.
    None if the number does not fit: cut short, it would be somebody else's.
    """
    if base == 10 and (printed := re.fullmatch("([0-9]+)[:-]([0-9]+)", card)):
        facility, card = int(printed[1]), printed[2]
        if facility.bit_length() > layout.facility_bits:
            return None
    elif base == 16 and re.fullmatch(r"\w\w([:-]\w\w)+", card):
        card = re.sub("[:-]", "", card)
    if not re.fullmatch("[0-9]+" if base == 10 else "[0-9a-fA-F]+", card):
        return None
    width = layout.facility_bits + layout.number_bits
    number = int(card, base)
    if number.bit_length() > (width if facility is None else layout.number_bits):
        return None
    data = f"{(facility or 0) << layout.number_bits | number:0{width}b}"
    if not layout.parity_span:
        return data
    even = data[: layout.parity_span].count("1") % 2
    odd = 1 - data[-layout.parity_span :].count("1") % 2
    return f"{even}{data}{odd}"


def packed(bits: str) -> bytes:
    """Left-aligned in whole bytes, as OSDP carries them."""
    return (int(bits, 2) << -len(bits) % 8).to_bytes((len(bits) + 7) // 8)
