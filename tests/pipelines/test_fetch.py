import functools
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest


@pytest.fixture
def serve():
    servers = []

    def start(folder):
        server = HTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=folder))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        servers.append(server)
        return f"http://127.0.0.1:{server.server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def test_the_published_files_become_campaigns(user, serve, real_data):
    user.succeed("fetch", "ett", "--source", serve(real_data / "ett"))
    assert "17,420 accepted" in user.succeed("check", user.home / "campaigns" / "ETTh2").out


def test_another_file_is_not_added(user, serve, tmp_path):
    (tmp_path / "ETTh1.csv").write_text("date,OT\n")
    outcome = user.call("fetch", "ett", "--source", serve(tmp_path))
    assert outcome.status == 1
    assert "SHA-256" in outcome.err
    assert not list(user.home.glob("campaigns/*"))
