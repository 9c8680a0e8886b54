"""The methods page's account of how well the transformers' list would have foreseen the home's own past."""

from resources.lake.store import Lake
from resources.report.svg import axes, charts
from resources.report.svg.axes import Axis
from resources.report.svg.charts import Trace
from resources.report.views import tables

_OURS = "gridhealth"
_HEADINGS = ["Ranking", "Found in the top tenth", "Average precision (95% interval)", "Times the better plain ranking"]


def facts(lake: Lake) -> dict[str, object]:
    """What the section shows: our row, the table and the gain curves; or why there is none yet."""
    scores, metadata = lake.read("transformer/hindsight"), lake.metadata("transformer/hindsight")
    if scores.empty:
        return {"ours": None, "why_not": metadata and metadata.empty_reason}
    rows = [
        [
            row.ranking,
            f"{row.caught_in_top_tenth} of {row.escalations}",
            f"{row.average_precision:.2f} ({row.average_precision_low:.2f} to {row.average_precision_high:.2f})",
            f"{row.times_plain:.2f} ({row.times_plain_low:.2f} to {row.times_plain_high:.2f})",
        ]
        for row in scores.itertuples()
    ]
    curves = lake.read("transformer/hindsight_gain").groupby("ranking", sort=False)
    traces = [
        Trace(str(name), curve["visited_pct"].to_numpy(), curve["caught_pct"].to_numpy(), f"c{index}")
        for index, (name, curve) in enumerate(curves)
    ]
    by_chance = Trace("by chance", traces[0].x, traces[0].x, "grey", "dashed")
    percent = axes.numbers(0, 100)
    visited = Axis(
        percent.start, percent.end, percent.ticks, "Share of the fleet visited, from the top of the list (%)"
    )
    return {
        "ours": scores.set_index("ranking").loc[_OURS].to_dict(),
        "best_other": scores[scores["ranking"] != _OURS].nlargest(1, "caught_in_top_tenth").iloc[0].to_dict(),
        "table": tables.from_rows(_HEADINGS, rows, is_wide=True),
        "chart": charts.plot("Escalations found (%)", [*traces, by_chance], x=visited, y=percent, height=280),
    }
