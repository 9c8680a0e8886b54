import pandas as pd

from models.assessment import fleet

NOW = pd.Timestamp("2026-06-01", tz="UTC")


def test_stale_evidence_loses_good_news_and_keeps_bad():
    verdicts = pd.DataFrame(
        [
            ("fresh", "normal", 1, True),
            ("silent", "normal", 3, True),
            ("sampled", "normal", 300, False),
            ("undated", "normal", None, False),
            ("old fault", "abnormal", 900, False),
        ],
        columns=["equipment_id", "status", "age", "is_monitor"],
    )
    verdicts["time"] = NOW - pd.to_timedelta(verdicts["age"], unit="D")
    others = dict.fromkeys(["family", "reason", "action", "data_origin", "campaign", "source_file"], "") | {
        "source_row": 2
    }
    health = fleet.health(verdicts.assign(**others), NOW, fleet.Staleness())
    assert health[["equipment_id", "status", "is_stale"]].to_numpy().tolist() == [
        ["old fault", "abnormal", True],
        ["silent", "unknown", True],
        ["fresh", "normal", False],
        ["sampled", "normal", False],
        ["undated", "normal", False],
    ]


def test_arcing_outranks_ageing_of_the_same_status():
    verdicts = pd.DataFrame(
        [
            ("insulator", "aged", "severe", 9.0),
            ("transformer", "gassing", "abnormal", 20.0),
            ("transformer", "arcing", "severe", 1.1),
            ("transformer", "arcing hard", "severe", 3.0),
        ],
        columns=["family", "equipment_id", "status", "urgency"],
    )
    others = dict.fromkeys(["reason", "action", "data_origin", "campaign", "source_file"], "")
    health = fleet.health(verdicts.assign(**others, source_row=2, time=NOW, is_monitor=True), NOW, fleet.Staleness())
    assert health["equipment_id"].tolist() == ["arcing hard", "arcing", "aged", "gassing"]
