import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import pytest

from pipelines.alerts import Notifier
from resources.home import Home
from resources.lake.history import History


class Inbox(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["message"]
        is_down = self.path in self.server.down
        self.server.messages += [] if is_down else [(self.path, message)]
        self.send_response(503 if is_down else 200)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def inbox():
    with HTTPServer(("127.0.0.1", 0), Inbox) as server:
        server.messages, server.down, server.address = [], set(), f"json://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()


def test_a_worse_status_and_a_refusal_are_reported_once(owner, unit, as_of, inbox):
    (owner.home / "settings.yaml").write_text(f"notify: {inbox.address}")
    hot = unit[-9:].assign(equipment_id="<b>T2</b>", top_oil_c=[70, 75, 80, 90, 95, 110, 120, 128, 130])
    owner.campaign("hot", {"h.csv": hot}, family="top_oil", use="assess")
    owner.campaign("slip", {}, family="top oil")
    for _ in range(2):
        assert owner.call("run", "--profile", "smoke", *as_of).status == 1
    ((_, message),) = inbox.messages
    assert "<b>T2</b> (top_oil) is severe" in message
    assert "slip was refused" in message
    assert "007" not in message
    assert Home(owner.home).registry("top_oil").versions() == [1], "a campaign to assess retrains nothing"

    for name in ("hot", "slip"):
        shutil.rmtree(owner.home / "campaigns" / name)
    owner.run(*as_of)
    assert inbox.messages[1][1] == "<b>T2</b> (top_oil) was severe, and has left the list: its readings are gone."


def test_many_alerts_are_split_to_fit_worst_first_and_the_acknowledged_send_nothing(tmp_path, inbox, monkeypatch):
    monkeypatch.setattr("apprise.plugins.custom_json.NotifyJSON.body_maxlen", 1024)
    (tmp_path / "settings.yaml").write_text(f"notify: {inbox.address}")
    statuses = ["attention"] * 30 + ["abnormal"] * 5 + ["severe"] * 3 + ["unknown"]
    verdicts = pd.DataFrame({"status": statuses, "equipment_id": [f"T{n}" for n in range(39)]}).assign(
        family="top_oil", reason="x" * 140, previous_status=None, status_since=0, data_origin="measured"
    )
    verdicts["is_acknowledged"] = verdicts["equipment_id"] == "T37"
    verdicts.loc[35, "reason"] = "y" * 4400
    monkeypatch.setattr(History, "latest_as_of", lambda *_: verdicts)
    for _ in range(2):
        assert Notifier(Home(tmp_path)).after_run([], is_full_run=True) == []
    lines = [line for _, message in inbox.messages for line in message.splitlines()]
    assert max(len(message) for _, message in inbox.messages) <= 1024
    assert [line.split()[0] for line in lines[:8]] == ["T35", "T36", "T30", "T31", "T32", "T33", "T34", "T0"]
    assert (len(lines), lines[-1]) == (31, "And 7 more, in the report.")

    verdicts["is_acknowledged"] = False
    Notifier(Home(tmp_path)).after_run([], is_full_run=True)
    assert inbox.messages[-1][1].startswith("T37 (top_oil) is severe.")


def test_a_failure_is_reported_once_to_each_address_and_again_if_it_returns(tmp_path, inbox):
    (tmp_path / "settings.yaml").write_text(f"notify: [{inbox.address}/a, {inbox.address}/b]")
    post, failures = Notifier(Home(tmp_path)), ["top_oil/candidate failed: no memory\nat line 3"]
    inbox.down = {"/b"}
    assert "Address 2" in post.after_run(failures, is_full_run=True)[0]
    inbox.down = set()
    for messages, is_full_run in [(failures, True), ([], False), (failures, True)]:
        assert post.after_run(messages, is_full_run) == []
    assert inbox.messages == [(path, "top_oil/candidate failed: no memory") for path in ("/a", "/b")]
    post.after_run([], is_full_run=True)
    post.after_run(failures, is_full_run=True)
    assert len(inbox.messages) == 4
    assert "127.0.0.1" not in (tmp_path / "notified.json").read_text()


def test_an_address_that_is_none_is_refused_before_any_work(user):
    user.campaign("any", {}, family="top_oil")
    (user.home / "settings.yaml").write_text("notify: me at work")
    assert "address 1 is no Apprise URL" in user.call("run").err


def test_a_night_that_cannot_begin_is_reported_once(user, inbox):
    user.campaign("any", {}, family="top_oil")
    (user.home / "settings.yaml").write_text(f"notify: {inbox.address}\nlimits: {{top_oil: {{limt_c: 90}}}}")
    for _ in range(2):
        assert "limt_c" in user.call("run").err
    ((_, message),) = inbox.messages
    assert message.startswith("The night failed: settings.yaml")
