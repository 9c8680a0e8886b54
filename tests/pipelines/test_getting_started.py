import re
import shlex
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs/getting-started.md").read_text()


def test_the_page_shows_what_add_and_check_say(user, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    user.home = Path("gridhealth-home")
    for name, content in re.findall(r"`(\w+\.csv)`.*\n\n```csv\n([^`]*)", PAGE):
        Path(name).write_text(content)
    tried = 0
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:\w.*\n)*)", PAGE):
        program, *words = shlex.split(command)
        if program == "echo":
            with Path(words[2]).open("a") as manifest:
                manifest.write(f"{words[0]}\n")
        elif shown:
            messages, tried = user.call(*words), tried + 1
            assert set(shown.splitlines()) <= set((messages.err + "\n" + messages.out).splitlines())
    assert tried == 3
