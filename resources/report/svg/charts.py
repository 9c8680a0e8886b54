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
        """The limit at which a status begins, labelled with the status and its value."""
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
    """A chart, or empty markup if no trace has a point. By default x is time, and y reaches the next limit."""
    traces = [trace for trace in map(_drop_missing, traces) if len(trace.x)]
    if not traces:
        return Markup()
    band = _known_part(band)
    x = x or axes.times(min(trace.x[0] for trace in traces), max(trace.x[-1] for trace in traces))
    y = y or fit_y_axis([*(trace.y for trace in traces), *(band[2:] if band else ())], levels, from_zero)

    shapes = [_draw_band(band, x, y), *(_draw_trace(trace, x, y) for trace in traces)]
    notes = [*_draw_levels(levels, y, height), *(note for trace in traces for note in _off_axis_notes(trace, x, y))]
    kind = "chart" + " wide" * is_wide + " lanes" * (traces[0].style == "blocks")
    return Markup(
        f'<figure class="{kind}"><figcaption><b>{escape(title)}</b>{_legend(traces, band)}</figcaption>'
        f'<svg height="{height}" role="img" aria-label="{escape(title)}">'
        f"{_y_ticks(y)}{_x_ticks(x)}{''.join(_draw_marks(marks, x))}"
        f'<svg viewBox="0 0 {_GRID} {_GRID}" preserveAspectRatio="none">{"".join(shapes)}</svg>'
        f"{''.join(notes)}</svg><small>{escape(x.title)}</small></figure>"
    )


def _known_part(band: Band | None) -> Band | None:
    """The band at the points where both of its ends are known; None if there are none."""
    if band is None or not (is_known := np.isfinite(band.low + band.high)).any():
        return None
    return Band(band.label, band.x[is_known], band.low[is_known], band.high[is_known])


def _draw_band(band: Band | None, x: Axis, y: Axis) -> str:
    if band is None:
        return ""
    return _path("band", x.share(np.r_[band.x, band.x[::-1]]), y.share(np.r_[band.low, band.high[::-1]]), False)


def _legend(traces: Sequence[Trace], band: Band | None) -> str:
    keys = [(f"{trace.colour} {trace.style}", trace.label) for trace in traces]
    keys += [("band", band.label)] if band else []
    return "".join(f'<span><i class="{kind}"></i>{escape(label)}</span>' for kind, label in keys if label)


def _drop_missing(trace: Trace) -> Trace:
    is_known = np.isfinite(trace.y)
    return trace if is_known.all() else trace._replace(x=trace.x[is_known], y=trace.y[is_known])


def fit_y_axis(values: list[np.ndarray], levels: Sequence[Level] = (), from_zero: bool = False) -> Axis:
    """An axis that reaches the next limit. A lone spike that would flatten the rest is left outside it."""
    bulk = np.concatenate(
        [np.concatenate([np.sort(part)[2:-2], part[-2:]]) if len(part) > _FEW_POINTS else part for part in values]
    )
    low, high = float(bulk.min()), float(bulk.max())
    high = min((level.y for level in levels if level.y >= high), default=high)
    low = min(low, 0) if from_zero else max((level.y for level in levels if level.y <= low), default=low)
    minimum, maximum, span = (
        min(float(part.min()) for part in values),
        max(float(part.max()) for part in values),
        high - low,
    )
    low = min(low, minimum) if minimum >= low - span or not span else low
    high = max(high, maximum) if maximum <= high + span or not span else high
    return axes.numbers(0 if -0.03 * high < low < 0 else low, high)


def _off_axis_notes(trace: Trace, x: Axis, y: Axis) -> Iterator[str]:
    """The value of a trace's highest and lowest point, where it lies off the axis."""
    for at, sign, edge in ((trace.y.argmax(), "▲", 'y="11"'), (trace.y.argmin(), "▼", 'y="100%" dy="-4"')):
        if abs(y.share(trace.y[at]) - 0.5) > 0.53:
            left, value = 100 * x.share(trace.x[at]), formatting.number(trace.y[at])
            yield f'<text class="note {trace.colour}" {_label_position(left)} {edge}>{sign} {value}</text>'


def _label_position(left: float) -> str:
    return f'x="{left:.1f}%" ' + ('dx="-4" text-anchor="end"' if left > 50 else 'dx="4"')


def _path(kind: str, across: np.ndarray, up: np.ndarray, lifts: np.ndarray | bool) -> str:
    """An SVG path through points given as shares of the axes. It breaks before each point in `lifts`."""
    # Looking the numbers up is many times as fast as formatting them.
    steps = np.zeros((len(across), 3), _COLUMNS.dtype)
    steps[:, 0][lifts] = b"h0M"
    steps[:, 1] = _COLUMNS.take((across * _GRID).astype(int), mode="clip")
    steps[:, 2] = _ROWS.take(((1 - up) * _GRID).astype(int), mode="clip")
    return f'<path class="{kind}" d="M{steps.tobytes().translate(None, bytes(1)).decode().removeprefix("h0M")}h0"/>'


def _draw_trace(trace: Trace, x: Axis, y: Axis) -> str:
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
def _y_ticks(y: Axis) -> str:
    positions = ((f"{100 - 100 * y.share(value):.1f}%", escape(label)) for value, label in y.ticks)
    return "".join(
        f'<line x2="100%" y1="{at}" y2="{at}"/><text class="y" x="-8" y="{at}">{text}</text>' for at, text in positions
    )


@lru_cache(256)
def _x_ticks(x: Axis) -> str:
    positions = ((f"{100 * x.share(value):.1f}%", escape(label)) for value, label in x.ticks)
    return "".join(
        f'<line x1="{at}" x2="{at}" y2="100%"/><text class="x" x="{at}" y="100%" dy="18">{text}</text>'
        for at, text in positions
    )


def _draw_marks(marks: Sequence[Mark], x: Axis) -> Iterator[str]:
    last, row = -np.inf, 0
    for mark in marks:
        left, right = sorted(100 * x.share(end) for end in (mark.x, mark.x if mark.until is None else mark.until))
        if not 0 <= left <= right <= 100:
            continue
        if mark.until is None:
            row, last = (row + 1) % 4 if abs(left - last) < 25 else 0, left
            yield f'<line class="event" x1="{left:.1f}%" x2="{left:.1f}%" y1="-14" y2="100%"/>'
            position = f'{_label_position(left)} y="{row * _LABEL_PX - 6}"'
        else:
            yield f'<rect x="{left:.1f}%" width="{right - left:.1f}%" height="100%"/>'
            position = f'x="{(left + right) / 2:.1f}%" y="-5" text-anchor="middle"'
        yield f'<text class="note" {position}>{escape(mark.label)}</text>'


def _draw_levels(levels: Sequence[Level], y: Axis, height: int) -> Iterator[str]:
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
