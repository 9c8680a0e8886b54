import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from pipelines.alerts import Notifier
from resources.home import Home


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
