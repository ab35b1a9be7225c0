import sys

import pytest

from evosmith.words import line_of, words_of


@pytest.mark.parametrize(
    ("platform", "line", "words"),
    [
        ("win32", r'bin\solve.exe "C:\my data\a.cnf" #1', [r"bin\solve.exe", r"C:\my data\a.cnf", "#1"]),
        ("darwin", "./solve 'my data/a.cnf' -x", ["./solve", "my data/a.cnf", "-x"]),
    ],
)
def test_a_command_line_follows_its_system(monkeypatch, platform, line, words):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        found = words_of(line), line_of(words)
    assert found == (words, line)
