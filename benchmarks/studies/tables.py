"""Markdown tables."""

from collections.abc import Iterable, Sequence

from benchmarks.recognition.common import heading, row
from kiosk.evaluation.intervals import Rate


def table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}")
    heading(*columns)
    for cells in rows:
        row(cells)


def percent(share: float | None, published: float | None = None) -> str:
    """Our figure, then the paper's in brackets where it prints one."""
    ours = "–" if share is None else f"{100 * share:.1f}"
    return ours if published is None else f"{ours} ({published:g})"


def interval(rate: Rate) -> str:
    return f"{percent(rate.low)}–{percent(rate.high)}"


def with_interval(rate: Rate | None) -> str:
    return "–" if rate is None else f"{percent(rate.value)}, {interval(rate)}"
