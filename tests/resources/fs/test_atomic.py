import subprocess
import sys

import pytest

from resources.fs import atomic


def test_a_failed_write_leaves_the_old_file_and_no_temporary_file(tmp_path):
    target = tmp_path / "file"
    target.write_text("old")
    with pytest.raises(OSError, match="full"), atomic.atomic_path(target) as temporary:
        temporary.write_text("ne")
        raise OSError("disk full")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_only_the_temporary_files_of_dead_processes_are_removed(tmp_path):
    dying = (
        "import os, pathlib, sys; from resources.fs import atomic\n"
        "with atomic.atomic_path(pathlib.Path(sys.argv[1])) as draft: draft.mkdir(); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", dying, tmp_path / "model"], check=True)
    (users := tmp_path / ".letter.draft").touch()
    with atomic.atomic_path(tmp_path / "table") as living:
        living.touch()
        assert len(list(tmp_path.iterdir())) == 3
        atomic.remove_stale_temp_files(tmp_path)
        assert set(tmp_path.iterdir()) == {users, living}
