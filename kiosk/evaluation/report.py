"""One HTML page with no script and nothing to fetch."""

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from string import Template

from kiosk.evaluation import charts, table
from kiosk.evaluation.evaluate import Evaluation

PAGE = Path(__file__).with_name("report.html")


def render_report(evaluation: Evaluation, name: str) -> str:
    figures, genuine, impostor = evaluation.figures, evaluation.genuine, evaluation.impostor
    plots = []
    if len(genuine.scores) and len(impostor.scores):
        plots.append(charts.det(genuine, impostor, figures.threshold))
    if figures.closed_set.cmc:
        plots.append(charts.cmc(figures.closed_set.cmc))
    if len(genuine.scores) or len(impostor.scores):
        plots.append(charts.histograms(genuine, impostor, figures.threshold))
    failures = evaluation.failures
    return Template(PAGE.read_text(encoding="utf-8")).substitute(
        name=escape(name),
        heading=escape(table.heading(figures)),
        model=escape(figures.model_id),
        rates=_table(table.HEADINGS, table.rows(figures)),
        plots="\n".join(plots),
        failures=_table(("Capture", "Reason"), failures.items()) if failures else "<p>None.</p>",
    )


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def row(cells: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    return "\n".join(["<table>", row(headings, "th"), *(row(cells, "td") for cells in rows), "</table>"])
