"""Windows and macOS, as far as Linux can stand in for them."""

import io
import os
import shlex
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import dagster as dg
import hypothesis
import pandas as pd
import pytest
from hypothesis import strategies

from data_contracts.errors import InputError
from pipelines import cli, instance, job_runner
from resources import workers
from resources.fs import atomic, process_id
from resources.fs.names import is_windows_device, shell_word
from resources.home import Home
from resources.run_settings import PROCESS_TAG
from resources.sources import process as pull_process

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the stand-in for Windows reads /proc")
ROOT = Path(__file__).parents[1]
IDS = ["CON", "Süd: 1?", "Nord*", "变压器/2"]
SAMPLES = pd.DataFrame({"equipment_id": IDS, "time": "2026-03-01", "h2_ppm": 900, "c2h2_ppm": 400})
SAMPLES = SAMPLES.assign(ch4_ppm=180, c2h6_ppm=35, c2h4_ppm=290)


@pytest.fixture
def windows(tmp_path, monkeypatch):
    from tests.support.windows import windows_rules

    monkeypatch.setattr(atomic, "_WAITS_S", (0.01,))
    with windows_rules(tmp_path / "home"):
        yield


def test_nights_go_on_under_windows_rules_and_with_a_spreadsheet_left_open(user, tmp_path, windows):
    SAMPLES[:3].to_parquet(tmp_path / "march.parquet")
    user.succeed("add", tmp_path / "march.parquet", "--family", "transformer", "--name", "lab")
    user.run("--no-train", "--family", "transformer")
    user.succeed("note", "CON", "acknowledged", "--text", "检查")
    SAMPLES[3:].to_csv(user.home / "campaigns/lab/april.csv", index=False)
    reports = user.home / "reports"
    with (reports / "plan.xlsx").open("rb"):
        outcome = user.call("run", "--no-train", "--family", "transformer")
    assert outcome.status == 1
    assert "plan.xlsx cannot be changed" in outcome.err and "Traceback" not in outcome.err
    assert "变压器" in (reports / "index.html").read_text("utf-8")
    assert "变压器" in (reports / "fleet.csv").read_text("utf-8")
    assert b"\r\r" not in (reports / "fleet.csv").read_bytes()


def test_a_refused_file_is_closed_before_its_campaign_is_renamed(user, tmp_path, windows):
    pd.DataFrame({f"column {number}": [1] for number in range(3)}).to_parquet(tmp_path / "odd.parquet")
    outcome = user.call("add", tmp_path / "odd.parquet", "--family", "transformer", "--name", "lab")
    assert "It is refused until then" in outcome.err


@pytest.mark.parametrize("change", [atomic.remove, lambda path: atomic.write_text(path, "new")])
def test_a_change_waits_for_a_reader(tmp_path, windows, monkeypatch, change):
    monkeypatch.setattr(atomic, "_WAITS_S", (0.05,) * 200)
    atomic.write_text(path := tmp_path / "home/table", "old")
    threading.Timer(0.1, path.open("rb").close).start()
    change(path)
    assert "old" not in [left.read_text() for left in path.parent.iterdir()]


def test_piped_output_is_utf_8_with_single_carriage_returns(tmp_path, monkeypatch):
    SAMPLES.to_csv(tmp_path / "march.csv", index=False)
    monkeypatch.setattr(os, "linesep", "\r\n")
    monkeypatch.setattr(
        sys, "argv", ["gridhealth", "check", str(tmp_path / "march.csv"), "--family=transformer", "--rows"]
    )
    pipe = io.TextIOWrapper(io.BytesIO(), "cp1252", newline="\r\n", write_through=True)
    with mock.patch.object(sys, "stdout", pipe), pytest.raises(SystemExit):
        cli.main()
    text = pipe.buffer.getvalue().decode()
    assert "变压器" in text and len(text.splitlines()) == 1 + len(IDS)


def test_a_device_cannot_name_a_campaign_on_windows(tmp_path):
    with (
        mock.patch.object(sys, "platform", "win32"),
        pytest.raises(InputError, match="for a device"),
        Home(tmp_path).campaigns.create("Aux.2026", {}),
    ):
        pass
    assert not any(map(is_windows_device, ["auxiliary", "com10", "2026.aux"]))


def test_terminate_ends_the_records_of_a_process_that_it_has_to_kill(tmp_path, monkeypatch):
    monkeypatch.setattr(process_id, "INTERRUPT_KILLS", True)
    monkeypatch.setattr(process_id, "interrupt", killed := mock.Mock())
    with instance.open_instance(Home(tmp_path)) as records:
        run = dg.DagsterRun("fleet", status=dg.DagsterRunStatus.STARTED, tags={PROCESS_TAG: process_id.current()})
        assert records.run_launcher.terminate(records.add_run(run).run_id)
        assert records.get_run_by_id(run.run_id).status is dg.DagsterRunStatus.CANCELED
    killed.assert_called_once_with(process_id.current())


def test_a_pull_ends_with_its_parent_though_windows_names_no_new_one():
    with subprocess.Popen(["sleep", "60"]) as parent, mock.patch("faulthandler.dump_traceback_later"):
        on_progress = pull_process._watchdog(60, process_id.current().replace(str(os.getpid()), str(parent.pid), 1))
        with mock.patch.object(os, "_exit") as ended:
            on_progress()
            assert not ended.called
            parent.kill(), parent.wait()
            on_progress()
            assert ended.called


@hypothesis.example("$(date) `date`")
@hypothesis.given(strategies.text("aü '\"\\$`!%#;&\n", max_size=6))
def test_a_word_to_paste_stays_one_word(text):
    assert subprocess.run(["sh", "-c", f"printf %s {shell_word(text)}"], capture_output=True).stdout.decode() == text
    assert shlex.split(shell_word(text)) == [text]


def test_plain_words_get_the_quotes_that_cmd_knows():
    assert [shell_word(text) for text in ("T1", "Süd 1", r"C:\My home")] == ["T1", '"Süd 1"', r'"C:\My home"']


def test_macos_has_one_openmp_thread_in_each_process_and_a_worker_for_each_core(monkeypatch):
    code = "import os, sys; sys.platform = 'darwin'; import pipelines; print(os.environ['OMP_NUM_THREADS'])"
    environment = os.environ | {"OMP_NUM_THREADS": "8"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, cwd=ROOT) == b"1\n"
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    with mock.patch("joblib.cpu_count", lambda: 8), mock.patch.object(sys, "platform", "darwin"):
        assert (workers._cores(), workers._threads_each(2)) == (8, 1)


def test_a_missing_libomp_is_named_with_its_remedy():
    error = SimpleNamespace(cause=None, cls_name="OSError", message="Library not loaded: @rpath/libomp.dylib")
    event = mock.Mock(step_key="top_oil__candidate", step_failure_data=mock.Mock(error=error, user_failure_data=None))
    assert job_runner._failure_message(event).endswith("`brew install libomp`.")


def test_every_file_of_the_source_can_be_checked_out_anywhere():
    folders = (
        "assets",
        "benchmarks",
        "data_contracts",
        "docs",
        "gridhealth",
        "models",
        "pipelines",
        "resources",
        "tests",
    )
    paths = [path.relative_to(ROOT) for folder in folders for path in (ROOT / folder).rglob("*")]
    assert len({str(path).lower() for path in paths}) == len(paths)
    assert [path for path in paths if is_windows_device(path.name) or set(path.name) & set('<>:"\\|?*')] == []
