"""Line charts as inline SVG, at a fraction of a millisecond each.

The lines stretch with the page and the text does not, so one chart reads on a phone and on paper.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from markupsafe import Markup, escape

from resources.report import formatting
from resources.report.svg import axes
from resources.report.svg.axes import Axis

_GRID = 2000
_COLUMNS = np.array([b"%d," % step for step in range(_GRID + 1)])
_ROWS = np.array([b"%d " % step for step in range(_GRID + 1)])
_FEW_POINTS = 40
_LABEL_PX = 14
_GAP_IN_STEPS = 12


class Trace(NamedTuple):
    """Points in order of x. The colour is a class of the style sheet: `c0` to `c4`, `grey` or a status."""

    label: str
    x: np.ndarray
    y: np.ndarray
    colour: str = "c0"
    style: Literal["line", "dashed", "dots", "blocks"] = "line"


class Band(NamedTuple):
    """A shaded interval around a trace."""

    label: str
    x: np.ndarray
    low: np.ndarray
    high: np.ndarray


class Level(NamedTuple):
    """A limit, drawn across the chart in the colour of the status that it brings."""

    label: str
    y: float
    status: str

    @classmethod
    def of(cls, status: str, y: float) -> "Level":
        """The limit at which a status begins."""
        return cls(f"{status} {formatting.number(float(f'{y:.3g}'))}", y, status)


class Mark(NamedTuple):
    """An event at one x, or a shaded stretch up to another."""

    label: str
    x: float
    until: float | None = None


def plot(
    title: str,
    traces: Sequence[Trace],
    *,
    x: Axis | None = None,
    y: Axis | None = None,
    levels: Sequence[Level] = (),
    marks: Sequence[Mark] = (),
    band: Band | None = None,
    from_zero: bool = False,
    height: int = 150,
    is_wide: bool = False,
) -> Markup:
    """A figure, or nothing where no trace has a point. By default x is time and y takes in the next limit."""
    traces = [trace for trace in map(_finite, traces) if len(trace.x)]
    if not traces:
        return Markup()
    if band is not None:
        is_known = np.isfinite(band.low + band.high)
        band = Band(band.label, band.x[is_known], band.low[is_known], band.high[is_known]) if is_known.any() else None
    x = x or axes.times(min(trace.x[0] for trace in traces), max(trace.x[-1] for trace in traces))
    y = y or _fitting([*(trace.y for trace in traces), *(band[2:] if band else ())], levels, from_zero)

    shapes = [_stroke(trace, x, y) for trace in traces]
    keys = [(f"{trace.colour} {trace.style}", trace.label) for trace in traces]
    if band:
        outline = x.share(np.r_[band.x, band.x[::-1]]), y.share(np.r_[band.low, band.high[::-1]])
        shapes.insert(0, _path("band", *outline, False))
        keys.append(("band", band.label))
    notes = [*_levels(levels, y, height), *(spike for trace in traces for spike in _spikes(trace, x, y))]
    legend = "".join(f'<span><i class="{kind}"></i>{escape(label)}</span>' for kind, label in keys if label)
    kind = "chart" + " wide" * is_wide + " lanes" * (traces[0].style == "blocks")
    return Markup(
        f'<figure class="{kind}"><figcaption><b>{escape(title)}</b>{legend}</figcaption>'
        f'<svg height="{height}" role="img" aria-label="{escape(title)}">'
        f"{_ticks_up(y)}{_ticks_across(x)}{''.join(_marks(marks, x))}"
        f'<svg viewBox="0 0 {_GRID} {_GRID}" preserveAspectRatio="none">{"".join(shapes)}</svg>'
        f"{''.join(notes)}</svg><small>{escape(x.title)}</small></figure>"
    )


def _finite(trace: Trace) -> Trace:
    is_known = np.isfinite(trace.y)
    return trace if is_known.all() else trace._replace(x=trace.x[is_known], y=trace.y[is_known])


def _fitting(values: list[np.ndarray], levels: Sequence[Level], from_zero: bool) -> Axis:
    """An axis that reaches the next limit. A lone spike that would flatten the rest is left outside it."""
    bulk = np.concatenate(
        [np.concatenate([np.sort(part)[2:-2], part[-2:]]) if len(part) > _FEW_POINTS else part for part in values]
    )
    low, high = float(bulk.min()), float(bulk.max())
    high = min((level.y for level in levels if level.y >= high), default=high)
    low = min(low, 0) if from_zero else max((level.y for level in levels if level.y <= low), default=low)
    least, most, span = min(float(part.min()) for part in values), max(float(part.max()) for part in values), high - low
    low = min(low, least) if least >= low - span or not span else low
    high = max(high, most) if most <= high + span or not span else high
    return axes.numbers(0 if -0.03 * high < low < 0 else low, high)


def _spikes(trace: Trace, x: Axis, y: Axis) -> Iterator[str]:
    """The value of a trace's highest and lowest point, where it lies off the axis."""
    for at, sign, edge in ((trace.y.argmax(), "▲", 'y="11"'), (trace.y.argmin(), "▼", 'y="100%" dy="-4"')):
        if abs(y.share(trace.y[at]) - 0.5) > 0.53:
            left, value = 100 * x.share(trace.x[at]), formatting.number(trace.y[at])
            yield f'<text class="note {trace.colour}" {_beside(left)} {edge}>{sign} {value}</text>'


def _beside(left: float) -> str:
    return f'x="{left:.1f}%" ' + ('dx="-4" text-anchor="end"' if left > 50 else 'dx="4"')


def _path(kind: str, across: np.ndarray, up: np.ndarray, lifts: np.ndarray | bool) -> str:
    """A path through points given as shares of the axes. The pen lifts before those marked, and leaves a dot."""
    # Looking the numbers up is many times as fast as formatting them.
    steps = np.zeros((len(across), 3), _COLUMNS.dtype)
    steps[:, 0][lifts] = b"h0M"
    steps[:, 1] = _COLUMNS.take((across * _GRID).astype(int), mode="clip")
    steps[:, 2] = _ROWS.take(((1 - up) * _GRID).astype(int), mode="clip")
    return f'<path class="{kind}" d="M{steps.tobytes().translate(None, bytes(1)).decode().removeprefix("h0M")}h0"/>'


def _stroke(trace: Trace, x: Axis, y: Axis) -> str:
    points, kind = (x.share(trace.x), y.share(trace.y)), f"{trace.colour} {trace.style}"
    if trace.style in ("dots", "blocks"):
        return _path(kind, *points, True)
    if len(trace.x) <= _FEW_POINTS:
        return _path(kind, *points, False) + (
            _path(f"{trace.colour} dots", *points, True) if trace.style == "line" else ""
        )
    # A line across an outage would show readings that nobody took.
    steps, usual = trace.x - np.concatenate([trace.x[:1], trace.x[:-1]]), len(trace.x) * 3 // 4
    return _path(kind, *points, steps > _GAP_IN_STEPS * np.partition(steps, usual)[usual])


@lru_cache(256)
def _ticks_up(y: Axis) -> str:
    places = ((f"{100 - 100 * y.share(value):.1f}%", escape(label)) for value, label in y.ticks)
    return "".join(
        f'<line x2="100%" y1="{at}" y2="{at}"/><text class="y" x="-8" y="{at}">{text}</text>' for at, text in places
    )


@lru_cache(256)
def _ticks_across(x: Axis) -> str:
    places = ((f"{100 * x.share(value):.1f}%", escape(label)) for value, label in x.ticks)
    return "".join(
        f'<line x1="{at}" x2="{at}" y2="100%"/><text class="x" x="{at}" y="100%" dy="18">{text}</text>'
        for at, text in places
    )


def _marks(marks: Sequence[Mark], x: Axis) -> Iterator[str]:
    last, row = -np.inf, 0
    for mark in marks:
        left, right = sorted(100 * x.share(end) for end in (mark.x, mark.x if mark.until is None else mark.until))
        if not 0 <= left <= right <= 100:
            continue
        if mark.until is None:
            row, last = (row + 1) % 4 if abs(left - last) < 25 else 0, left
            yield f'<line class="event" x1="{left:.1f}%" x2="{left:.1f}%" y1="-14" y2="100%"/>'
            place = f'{_beside(left)} y="{row * _LABEL_PX - 6}"'
        else:
            yield f'<rect x="{left:.1f}%" width="{right - left:.1f}%" height="100%"/>'
            place = f'x="{(left + right) / 2:.1f}%" y="-5" text-anchor="middle"'
        yield f'<text class="note" {place}>{escape(mark.label)}</text>'


def _levels(levels: Sequence[Level], y: Axis, height: int) -> Iterator[str]:
    last_px, column = -np.inf, 0
    for level in sorted((level for level in levels if np.isfinite(level.y)), key=lambda level: -level.y):
        at = height * (1 - y.share(level.y))
        if -0.5 <= at <= height + 0.5:
            # Labels of limits that lie close together step to the right.
            column, last_px = (column + 1) % 3 if at - last_px < _LABEL_PX else 0, at
            yield (
                f'<line class="limit {level.status}" x2="100%" y1="{at:.0f}" y2="{at:.0f}"/><text class="note '
                f'{level.status}" x="{column * 33}%" dx="4" y="{at - 4:.0f}">{escape(level.label)}</text>'
            )
