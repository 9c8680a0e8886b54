"""Real servers on loopback, which last as long as a `with` block."""

import http.server
import json
import os
import shutil
import socket
import subprocess
import tempfile
import threading
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support.driving import until

HOST = "127.0.0.1"


def free_ports(count):
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


@contextmanager
def postgres():
    """The port of a PostgreSQL. It trusts the user `gridhealth`, and asks every other for a password."""
    initdb = shutil.which("initdb") or next(Path("/usr/lib/postgresql").glob("*/bin/initdb"), None)
    if not initdb:
        pytest.skip("PostgreSQL's server is not installed")
    control, (port,) = Path(initdb).resolve().with_name("pg_ctl"), free_ports(1)
    with tempfile.TemporaryDirectory() as folder:
        account = {"cwd": folder, "check": True, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(folder, "postgres")
            account["user"] = "postgres"
        subprocess.run([initdb, "-D", "data", "-U", "gridhealth", "-A", "trust", "-E", "UTF8", "-N"], **account)
        rules = f"host all gridhealth {HOST}/32 trust\nhost all all {HOST}/32 scram-sha-256\n"
        Path(folder, "data", "pg_hba.conf").write_text(rules)
        options = f"-h {HOST} -p {port} -k {folder} -F"
        subprocess.run([control, "start", "-D", "data", "-l", "log", "-t", "600", "-o", options], **account)
        try:
            yield port
        finally:
            subprocess.run([control, "stop", "-D", "data", "-m", "immediate"], **account)


class Seaweed(NamedTuple):
    """One store behind S3 and SFTP. Over SFTP a bucket is `/buckets/NAME`."""

    s3_port: int
    sftp_port: int
    known_hosts_line: str


@contextmanager
def seaweed(user, secret):
    """A SeaweedFS with one user, who has this name and secret both in S3 and in SFTP."""
    if not (weed := shutil.which("weed")):
        pytest.skip("SeaweedFS is not installed; conda-forge has it as seaweedfs")
    import paramiko

    listeners = [f"{name}.port{kind}" for name in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    ports = dict(zip([*listeners, "sftp.port"], free_ports(9), strict=True))
    with tempfile.TemporaryDirectory() as name:
        folder, host_key = Path(name), paramiko.ECDSAKey.generate()
        host_key.write_private_key_file(str(folder / "host_key"))
        identity = {"name": user, "credentials": [{"accessKey": user, "secretKey": secret}], "actions": ["Admin"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        account = {"Username": user, "Password": secret, "HomeDir": "/", "Permissions": {"/": ["*"]}}
        (folder / "sftp.json").write_text(json.dumps([account]))
        options = ports | {f"{each}.localSocket": folder / f"{each}.sock" for each in ("filer", "s3", "sftp")}
        options |= {"dir": folder, "ip": HOST, "ip.bind": HOST, "master.telemetry": "false", "master.peers": "none"}
        options |= {"master.volumeSizeLimitMB": 16, "volume.minFreeSpace": 0, "s3.port.iceberg": 0}
        options |= {"s3.config": "s3.json", "sftp.userStoreFile": "sftp.json", "sftp.sshPrivateKey": "host_key"}
        command = [weed, "server", "-s3", "-sftp", *(f"-{key}={value}" for key, value in options.items())]
        with (folder / "log").open("wb") as log:
            server = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, env={"HOME": name})
        try:
            until(lambda: server.poll() is not None or all(map(_is_listening, ports.values())))
            assert server.poll() is None, (folder / "log").read_text()
            line = f"[{HOST}]:{ports['sftp.port']} {host_key.get_name()} {host_key.get_base64()}\n"
            yield Seaweed(ports["s3.port"], ports["sftp.port"], line)
        finally:
            server.kill()
            server.wait()


@contextmanager
def web(folder, intercept=lambda request: False):
    """The address of a web server for a folder. `intercept` may answer a request itself, and then returns true."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def send_head(self):
            return None if intercept(self) else super().send_head()

        def log_message(self, *arguments):
            pass

    with http.server.ThreadingHTTPServer((HOST, 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://{HOST}:{server.server_port}"
        finally:
            server.shutdown()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
