"""The figures in words, for the terminal and the report alike."""

from kiosk.evaluation.evaluate import Figures
from kiosk.evaluation.intervals import Rate

HEADINGS = ("", "Rate", "95% interval", "Count")


def percent(share: float) -> str:
    """With enough digits that neither 0.004% nor 99.996% is rounded off."""
    if share > 0.9:
        return f"{100 - float(f'{100 * (1 - share):.2g}'):.10g}%"
    return f"{float(f'{100 * share:.3g}'):.10f}".rstrip("0").rstrip(".") + "%"


def heading(figures: Figures) -> str:
    return (
        f"Matcher {figures.matcher}, {figures.protocol}: {figures.captures:,} captures of {figures.people:,} people, "
        f"{figures.verification.genuine_pairs:,} genuine and {figures.verification.impostor_pairs:,} impostor pairs"
    )


def rows(figures: Figures) -> list[tuple[str, str, str, str]]:
    pairs, search = figures.verification, figures.open_set
    at, among = f"at threshold {figures.threshold:.4g}", f"gallery of {search.gallery_size:,}"
    named = {
        "Failures to acquire": figures.failure_to_acquire,
        f"FMR {at}": pairs.fmr,
        f"FNMR {at}": pairs.fnmr,
        "False rejects, with failures to acquire": pairs.frr,
        "EER": pairs.eer,
        **{f"True accepts at {percent(float(fmr))} FMR": found for fmr, found in pairs.tar_at_fmr.items()},
        f"Rank-1, gallery of {figures.closed_set.gallery_size:,}": figures.closed_set.rank_1,
        f"FPIR at threshold {search.threshold:.4g}, {among}": search.fpir,
        f"FNIR at threshold {search.threshold:.4g}, {among}": search.fnir,
        f"FNIR at 1% FPIR, {among}": search.fnir_at_1_percent_fpir,
    }
    return [(name, *_cells(found)) for name, found in named.items()]


def _cells(found: Rate | None) -> tuple[str, str, str]:
    if found is None:
        return "–", "too few trials", ""
    count = "" if found.total is None else f"{found.count:,} of {found.total:,}"
    return percent(found.value), f"{percent(found.low)} to {percent(found.high)}", count


def as_text(figures: Figures) -> list[str]:
    table = [HEADINGS, *rows(figures)]
    name, value, interval = (max(len(row[column]) for row in table) for column in range(3))
    lines = [f"{row[0]:<{name}}  {row[1]:>{value}}  {row[2]:<{interval}}  {row[3]}".rstrip() for row in table]
    reasons = [f"Not acquired ({count:,}): {reason}" for reason, count in figures.failure_reasons.items()]
    return [heading(figures), "", *lines, *([""] if reasons else []), *reasons]
