import pandas as pd

from models.assessment import fleet

NOW = pd.Timestamp("2026-06-01", tz="UTC")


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
    health = fleet.health(verdicts.assign(**others, source_row=2, last_seen=NOW, is_stale=False))
    assert health["equipment_id"].tolist() == ["arcing hard", "arcing", "aged", "gassing"]
