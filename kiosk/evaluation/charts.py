"""The report's three plots, as inline SVG: the appliance has no plotting library."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

import numpy as np

from kiosk.evaluation.rates import Distribution
from kiosk.evaluation.table import percent

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 480, 330, 74, 456, 26, 280


@dataclass(frozen=True)
class Axis:
    """It runs from the first tick to the last."""

    title: str
    ticks: Sequence[float]
    is_share: bool = False
    is_log: bool = False

    def place(self, values: Sequence[float] | np.ndarray, start: int, end: int) -> np.ndarray:
        """Pixels. What lies beyond the axis, as zero does on a logarithmic one, is drawn on its edge."""
        scale = np.log if self.is_log else np.asarray
        low, high = self.ticks[0], self.ticks[-1]
        return np.asarray(np.interp(scale(np.clip(values, low, high)), scale([low, high]), [start, end]))

    def label(self, tick: float) -> str:
        return percent(tick) if self.is_share else f"{tick:g}"


def chart(title: str, x: Axis, y: Axis, lines: dict[str, tuple[np.ndarray, np.ndarray]]) -> str:
    """Each line's name is its CSS class and its legend; a line of one point is a dot."""
    parts = []
    for tick, at in zip(x.ticks, x.place(x.ticks, LEFT, RIGHT), strict=True):
        parts.append(f'<path d="M{at:.1f} {TOP}V{BOTTOM}"/><text x="{at:.1f}" y="{BOTTOM + 17}">{x.label(tick)}</text>')
    for tick, at in zip(y.ticks, y.place(y.ticks, BOTTOM, TOP), strict=True):
        parts.append(f'<path d="M{LEFT} {at:.1f}H{RIGHT}"/>')
        parts.append(f'<text class="end" x="{LEFT - 6}" y="{at + 4:.1f}">{y.label(tick)}</text>')
    parts.append(f'<text x="{(LEFT + RIGHT) / 2}" y="{HEIGHT - 10}">{x.title}</text>')
    parts.append(f'<text transform="translate(12 {(TOP + BOTTOM) / 2}) rotate(-90)">{y.title}</text>')
    for order, (name, (across, up)) in enumerate(reversed(lines.items())):
        points = [*zip(x.place(across, LEFT, RIGHT), y.place(up, BOTTOM, TOP), strict=True)]
        path = " ".join(f"{column:.1f},{row:.1f}" for column, row in points + points[-1:])
        parts.append(f'<polyline class="{name}{" dot" if len(points) == 1 else ""}" points="{path}"/>')
        if len(lines) > 1:
            parts.append(f'<text class="end {name}" x="{RIGHT - 80 * order}" y="16">{name}</text>')
    picture = f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{escape(title)}">{"".join(parts)}</svg>'
    return f"<figure><figcaption>{escape(title)}</figcaption>{picture}</figure>"


def det(genuine: Distribution, impostor: Distribution, threshold: float) -> str:
    def decades(title: str, trials: float) -> Axis:
        return Axis(title, [10.0**power for power in range(-min(len(str(int(trials))), 6), 1)], True, True)

    def from_an_end(scores: np.ndarray) -> np.ndarray:
        return scores[np.geomspace(1, len(scores), 150).astype(int) - 1]

    thresholds = np.unique([*from_an_end(genuine.scores), *from_an_end(impostor.scores[::-1]), -np.inf, np.inf])
    lines = {
        name: (impostor.accepted(at), genuine.rejected(at))
        for name, at in {"matcher": thresholds, "threshold": np.array([threshold])}.items()
    }
    x, y = decades("False match rate", impostor.total), decades("False non-match rate", genuine.total)
    return chart("Detection error trade-off (DET)", x, y, lines)


def cmc(shares: list[float]) -> str:
    ranks = np.arange(1, len(shares) + 1)
    x = Axis("Rank", sorted({1, max(len(shares), 2), *ranks[4::5].tolist()}))
    y = Axis("Probes identified", _round_ticks(min(shares[0], 0.96), 1), is_share=True)
    return chart("Cumulative match characteristic (CMC)", x, y, {"matcher": (ranks, np.array(shares))})


def histograms(genuine: Distribution, impostor: Distribution, threshold: float) -> str:
    kinds = {name: kind for name, kind in {"impostor": impostor, "genuine": genuine}.items() if len(kind.scores)}
    ends = [threshold, *(float(kind.scores[end]) for kind in kinds.values() for end in (0, -1))]
    x = Axis("Score", _round_ticks(min(ends), max(ends)))
    edges = np.linspace(x.ticks[0], x.ticks[-1], 61)
    heights = {name: np.diff(np.append(kind.rejected(edges[:-1]), 1)) for name, kind in kinds.items()}
    y = Axis("Pairs of that kind", _round_ticks(0, max(bars.max() for bars in heights.values())), is_share=True)
    lines = {name: (np.repeat(edges, 2), np.pad(np.repeat(bars, 2), 1)) for name, bars in heights.items()}
    return chart("Scores", x, y, lines | {"threshold": (np.full(2, threshold), np.array([0, 1]))})


def _round_ticks(low: float, high: float) -> list[float]:
    rough = (high - low) / 6 or 1.0
    step = min(size for times in (1, 2, 5, 10) if (size := times * 10 ** np.floor(np.log10(rough))) >= rough)
    first, last = int(np.floor(low / step + 1e-9)), int(np.ceil(high / step - 1e-9))
    return [round(float(step * at), 10) for at in range(first, max(last, first + 1) + 1)]
