"""Pulls from real S3, SFTP and HTTP servers on loopback."""

import os
import threading
from pathlib import Path, PureWindowsPath

import fsspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from data_contracts.errors import InputError
from data_contracts.schema.declaration import is_hidden
from data_contracts.schema.source import Source
from resources.sources import listing, remote_files
from resources.sources.request import Request
from tests.support import servers

SECRET = "Zq7x@9wKv/p%41ss:Tr0ub"


def table(*hours):
    return "equipment_id,time,top_oil_c\n" + "".join(f"T1,2026-03-01 {hour:02}:00,{50 + hour}\n" for hour in hours)


def pull_here(folder, **source):
    return remote_files.pull(Request(Source(**source), folder, folder), lambda: None)[:2]


@pytest.fixture(scope="module")
def seaweed():
    with servers.seaweed("reader", SECRET) as server:
        yield server


@pytest.fixture
def options(seaweed, monkeypatch):
    monkeypatch.setenv("KEY", "reader")
    monkeypatch.setenv("SECRET", SECRET)
    return {"endpoint_url": f"http://{servers.HOST}:{seaweed.s3_port}", "key": "${KEY}", "secret": "${SECRET}"}


@pytest.fixture
def bucket(options):
    fs = fsspec.filesystem("s3", **options | {"key": "reader", "secret": SECRET}, skip_instance_cache=True)
    fs.makedirs("plant", exist_ok=True)
    return fs


@pytest.fixture
def served(tmp_path):
    (tmp_path / "served").mkdir()
    return tmp_path / "served"


def test_a_bucket_gives_its_new_and_changed_files_and_keeps_those_that_left(plant, bucket, options):
    files = {"a.csv": table(0), "2026/b 10:00.csv": table(1), "notes.pdf": "", ".upload.csv": "half"}
    bucket.pipe({f"plant/oil/{name}": text.encode() for name, text in files.items()})
    folder = plant.declare(url="s3://plant/oil/**/*.csv", options=options)
    assert plant.pull() == (2, 0)
    assert plant.files() == ["2026/b 10%3A00.csv", "a.csv"]

    bucket.pipe({"plant/oil/a.csv": table(2).encode(), "plant/oil/c.csv": table(3).encode()})
    bucket.rm("plant/oil/2026/b 10:00.csv")
    checked = plant.user.succeed("check", folder)
    assert "2 new or changed files, 0 unchanged" in checked.err and "3 accepted" in checked.out
    assert (plant.folder / "a.csv").read_text() == table(0)


def test_s3_without_keys_asks_no_metadata_address(plant, options, served, monkeypatch):
    asked = []
    with servers.web(served, asked.append) as stand_in:
        monkeypatch.setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", stand_in)
        monkeypatch.delenv("AWS_EC2_METADATA_DISABLED")
        plant.declare(url="s3://plant/oil/", options={"endpoint_url": options["endpoint_url"]})
        assert "credentials" in plant.failure()
    assert asked == []


def test_sftp_gives_its_password_only_to_a_known_server(seaweed, bucket, tmp_path):
    bucket.pipe("plant/drop/a.csv", table(0).encode())
    url, folder = f"sftp://reader:${{SECRET}}@{servers.HOST}:{seaweed.sftp_port}/buckets/plant/drop", tmp_path / "to"
    with pytest.raises(InputError, match="ssh-keyscan"):
        pull_here(folder, url=url)
    (tmp_path / ".ssh").mkdir()
    (tmp_path / ".ssh" / "known_hosts").write_text(seaweed.known_hosts_line)
    assert pull_here(folder, url=url) == (1, 0)
    assert pull_here(folder, url=url) == (0, 1)
    assert (folder / "a.csv").read_text() == table(0)


def test_an_unchanged_file_is_not_downloaded_and_a_bad_one_replaces_nothing(served, tmp_path):
    folder, requests = tmp_path / "pulled", []
    (served / "a b.csv").write_text(table(0))
    with servers.web(served, lambda request: requests.append((request.command, request.path))) as address:
        assert pull_here(folder, url=f"{address}/*.csv") == (1, 0)
        assert pull_here(folder, url=f"{address}/*.csv") == (0, 1)
        assert requests.count(("GET", "/a%20b.csv")) == 1
        for number, (content, message) in enumerate([("", "now empty"), ("<!DOCTYPE html>Log in", "web page")]):
            (served / "a b.csv").write_text(content)
            (served / f"{number}.csv").write_text(table(number))
            with pytest.raises(InputError, match=message):
                pull_here(folder, url=f"{address}/*.csv")
            assert (folder / "a b.csv").read_text() == table(0) and (folder / f"{number}.csv").exists()
        with pytest.raises(InputError, match="no file matches"):
            pull_here(folder, url=f"{address}/*.xlsx")


def test_remote_names_stay_inside_and_the_users_files_are_left_alone(served, tmp_path):
    names = [
        "..%2F..%2Fout.csv",
        "..%5Cout.csv",
        "%2E%2E/out.csv",
        "../out.csv",
        "campaign.yaml",
        "mine.csv",
        "to/x.csv",
    ]
    page = "".join(f'<a href="{name}"></a>' for name in names).encode()

    def answer(request):
        request.send_response(200)
        request.end_headers()
        request.wfile.write(b"" if request.command == "HEAD" else page if request.path == "/" else table(0).encode())
        return True

    folder = tmp_path / "campaign" / "pulled"
    folder.mkdir(parents=True)
    (folder / "mine.csv").write_text("mine")
    (folder / "to").symlink_to(served)
    with servers.web(served, answer) as address, pytest.raises(InputError) as raised:
        pull_here(folder, url=f"{address}/")
    assert "mine.csv was not written by a pull" in str(raised.value) and "leads outside" in str(raised.value)
    assert (folder / "mine.csv").read_text() == "mine"
    assert [path for path in tmp_path.rglob("*.*") if not path.is_relative_to(folder)] == []
    assert not (folder / "campaign.yaml").exists()


def test_a_download_that_stalls_leaves_nothing_and_the_next_pull_completes_it(plant, served):
    is_stalling, released = [True], threading.Event()

    def stall(request):
        if is_stalling and request.command == "GET":
            request.send_response(200)
            request.end_headers()
            request.wfile.write(b"equipment_id,ti")
            return released.wait(60)
        return False

    (served / "a.csv").write_text(table(0))
    with servers.web(served, stall) as address:
        plant.declare(url=f"{address}/a.csv", timeout_s=2)
        assert "sent nothing" in plant.failure()
        released.set()
        assert plant.files() == [] and not list(plant.folder.glob(".*.draft"))
        is_stalling.clear()
        assert pull_here(plant.folder, url=f"{address}/a.csv") == (1, 0)


def test_a_token_is_in_no_message_or_name_and_follows_no_redirect(plant, served, monkeypatch):
    monkeypatch.setenv("TOKEN", "Zq7x9wKv")
    (served / "Zq7x9wKv").write_text(table(0))
    asked = []
    with servers.web(served, asked.append) as other:

        def redirect(request):
            request.send_response(302)
            request.send_header("Location", f"{other}/Zq7x9wKv")
            request.end_headers()
            return True

        with servers.web(served, redirect) as address:
            plant.declare(url=f"{address}/a.csv", options={"headers": {"X-Key": "${TOKEN}"}})
            assert "follow_redirects" in plant.failure() and asked == []
            assert pull_here(plant.folder, url=f"{address}/${{TOKEN}}", options={"follow_redirects": True}) == (1, 0)
        assert plant.files() == ["download.csv"] and "9wKv" not in (plant.folder / ".files.json").read_text()
        plant.declare(url=f"{other}/absent?key=${{TOKEN}}")
        message = plant.failure()
    assert "404" in message and "9wKv" not in message


@given(st.text(max_size=8) | st.sampled_from(["..", "CON", "aux.csv", "a.", "C:", "~$a", "%2E"]), st.text(max_size=8))
def test_any_remote_name_becomes_one_visible_name_of_its_own(name, other):
    safe = listing.safe_name(name)
    assert PureWindowsPath(safe).parts == Path(safe).parts == (safe,) and os.pardir != safe
    assert not (is_hidden(safe) or PureWindowsPath(safe).is_reserved() or safe.endswith((".", " ")))
    assert (safe == listing.safe_name(other)) == (name == other)
