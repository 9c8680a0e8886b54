from unittest import mock

import pandas as pd

from data_contracts.registers import equipment
from resources.home import Home
from resources.lake.store import PartMetadata


def test_a_register_is_parsed_once_until_it_or_the_fleet_changes(tmp_path):
    home, file = Home(tmp_path), tmp_path / "equipment.csv"
    file.write_text("equipment_id,site\nt1,North\n")
    with mock.patch.object(equipment, "read_equipment", wraps=equipment.read_equipment) as read:
        spoilt = home.equipment()
        spoilt.loc["t1", "site"] = "nowhere"
        assert home.equipment()["site"].to_dict() == {"t1": "North"}
        assert read.call_count == 1

        file.write_text("equipment_id,site\nt1,South side\n")
        assert home.equipment()["site"].to_dict() == {"t1": "South side"}
        home.lake.write("top_oil/readings", pd.DataFrame({"equipment_id": ["T1"]}), PartMetadata("a"), "oil")
        assert home.equipment()["site"].to_dict() == {"T1": "South side"}
