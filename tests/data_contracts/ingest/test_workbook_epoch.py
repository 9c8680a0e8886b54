import io
from datetime import datetime

import pandas as pd
import pytest
from openpyxl import Workbook
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900, to_excel


@pytest.mark.parametrize("epoch", [CALENDAR_WINDOWS_1900, CALENDAR_MAC_1904])
def test_a_bare_count_of_days_starts_where_its_workbook_says(admit, epoch):
    book, saved = Workbook(), io.BytesIO()
    book.epoch = epoch
    book.active.append(["Serial No", "Date", "Ir (mA)"])
    book.active.append([41000, datetime(2025, 5, 1), 0.1])
    book.active.append([41000, to_excel(datetime(2026, 5, 1, 18), epoch), 0.2])
    book.save(saved)
    rows = admit({"a.xlsx": saved.getvalue()}, family="arrester", timezone="UTC").readings
    assert rows["time"].tolist() == [pd.Timestamp("2025-05-01", tz="UTC"), pd.Timestamp("2026-05-01 18:00Z")]
    assert set(rows["equipment_id"]) == {"41000"}
