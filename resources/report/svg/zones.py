"""A diagram of named zones with samples on it, such as Duval's triangle and pentagon."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from markupsafe import Markup, escape

Point = tuple[float, float]
_WIDTH = 360


@dataclass(frozen=True)
class Zones:
    """A diagram in its own units, y upwards.

    Attributes:
        corners: The outline of each zone.
        fills: The colour of each zone.
        labels: Each text and where it stands; together with the zones they set the frame.
    """

    title: str
    corners: Mapping[str, Sequence[Point]]
    fills: Mapping[str, str]
    labels: Sequence[tuple[str, Point]]

    def figure(self, points: np.ndarray, note: str) -> Markup:
        """The diagram with points shaped (sample, 2), the newest last; nothing where there is none."""
        if not len(points):
            return Markup()
        *earlier, (x, y) = self._to_pixels(points)
        dots = "".join(f'<circle class="earlier" cx="{x:.1f}" cy="{y:.1f}" r="3"/>' for x, y in earlier)
        return Markup(
            f'<figure class="zones"><figcaption><b>{escape(self.title)}</b><span>{escape(note)}</span></figcaption>'
            f'{self._background}{dots}<circle cx="{x:.1f}" cy="{y:.1f}" r="5.5"/></svg></figure>'
        )

    @cached_property
    def _bounds(self) -> tuple[np.ndarray, np.ndarray]:
        points = np.array([*(point for zone in self.corners.values() for point in zone), *(p for _, p in self.labels)])
        margin = 0.05 * np.ptp(points[:, 0])
        return points.min(axis=0) - margin, points.max(axis=0) + margin

    def _to_pixels(self, points: np.ndarray | Sequence[Point]) -> list[list[float]]:
        (left, _), (right, top) = self._bounds
        return ((np.asarray(points) - (left, top)) * (1, -1) * _WIDTH / (right - left)).tolist()

    @cached_property
    def _background(self) -> str:
        ((_, height),) = self._to_pixels([tuple(self._bounds[0])])
        shapes = [f'<svg viewBox="0 0 {_WIDTH} {height:.0f}" role="img" aria-label="{escape(self.title)}">']
        for name, corners in self.corners.items():
            outline = " ".join(f"{x:.1f},{y:.1f}" for x, y in self._to_pixels(corners))
            shapes.append(f'<polygon points="{outline}" fill="{self.fills[name]}"/>')
        for text, point in self.labels:
            ((x, y),) = self._to_pixels([point])
            shapes.append(f'<text x="{x:.0f}" y="{y:.0f}">{escape(text)}</text>')
        return "".join(shapes)
