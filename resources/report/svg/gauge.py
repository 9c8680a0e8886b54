"""One value against its limit, as a bar."""

import math

from markupsafe import Markup, escape

from resources.report import formatting


def gauge(value: float, limit: float, unit: str, status: str, is_floor: bool) -> Markup:
    """A bar from zero to the value, with the limit marked on it; empty markup if either is missing."""
    if not (math.isfinite(value) and math.isfinite(limit)):
        return Markup()
    low, high = min(0, value, limit), max(0, value, limit)
    zero, end, mark = (100 * (number - low) / ((high - low) or 1) for number in (0, value, limit))
    measured = escape(f"{formatting.measure(value)} {unit}".strip())
    bound = f"{'at least' if is_floor else 'limit'} {formatting.measure(limit)}"
    return Markup(
        f'<svg class="gauge {status}" height="46" role="img" aria-label="{measured}, {bound}">'
        f'<rect class="track" y="17" width="100%" height="10"/>'
        f'<rect x="{min(zero, end):.1f}%" y="17" width="{abs(end - zero):.1f}%" height="10"/>'
        f'<line x1="{mark:.1f}%" x2="{mark:.1f}%" y1="13" y2="32"/>'
        f'<text class="value" {_label_at(end)} y="11">{measured}</text>'
        f'<text class="limit" {_label_at(mark)} y="44">{bound}</text></svg>'
    )


def _label_at(left: float) -> str:
    return f'x="{left:.1f}%" text-anchor="{"start" if left < 15 else "end" if left > 85 else "middle"}"'
