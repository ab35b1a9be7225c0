"""The manual's examples run, and its generated page is current."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if BLOCK.search(page.read_text("utf-8"))
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_python_runs(page, tmp_path):
    (tmp_path / "page.py").write_text("\n".join(BLOCK.findall(page.read_text("utf-8"))), "utf-8")
    done = subprocess.run([sys.executable, "page.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_catalogue_is_what_the_declarations_give():
    printed = subprocess.check_output(
        [sys.executable, "-Xutf8", "-m", "evosmith", "list", "--markdown"], encoding="utf-8"
    )
    assert printed == (ROOT / "docs/catalogue.md").read_text("utf-8"), (
        "run: evosmith list --markdown > docs/catalogue.md"
    )
