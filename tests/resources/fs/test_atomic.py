import subprocess
import sys

import pytest

from resources.fs import atomic


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    target = tmp_path / "file"
    target.write_text("old")
    with pytest.raises(OSError, match="full"), atomic.aside(target) as draft:
        draft.write_text("ne")
        raise OSError("disk full")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_sweep_takes_only_the_drafts_of_the_dead(tmp_path):
    dying = (
        "import os, pathlib, sys; from resources import atomic\n"
        "with atomic.aside(pathlib.Path(sys.argv[1])) as draft: draft.mkdir(); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", dying, tmp_path / "model"], check=True)
    (users := tmp_path / ".letter.draft").touch()
    with atomic.aside(tmp_path / "table") as living:
        living.touch()
        assert len(list(tmp_path.iterdir())) == 3
        atomic.sweep(tmp_path)
        assert set(tmp_path.iterdir()) == {users, living}
