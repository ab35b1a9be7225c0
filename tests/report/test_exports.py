import csv
import io
import json
import shutil
import subprocess

import pytest
from lxml import html

import evosmith as es
from evosmith.tables import Table

NAMES = ["<script>", "=1+1", "a_b & c", "x|y"]
TABLE = Table(["name", "cost"], [[name, -1.23456789] for name in NAMES])


def test_csv_disarms_formulas_and_keeps_negative_numbers():
    assert list(csv.reader(io.StringIO(TABLE.to_csv())))[2] == ["'=1+1", "-1.23456789"]


def test_json_keeps_names_as_they_are():
    assert [row["name"] for row in json.loads(TABLE.to_json())] == NAMES


def test_markdown_escapes_tags_and_bars():
    cells = [line.split(" | ")[0][2:] for line in TABLE.to_markdown().splitlines()[2:]]
    assert cells == ["&lt;script&gt;", "=1+1", r"a\_b &amp; c", r"x\|y"]


def test_latex_escapes_its_special_characters():
    assert r"a\_b \& c & -1.235 \\" in TABLE.to_latex()
    assert r"\textless{}script\textgreater{}" in TABLE.to_latex()


def test_latex_keeps_greek_letters_and_switches():
    assert r"($\mu$+$\lambda$) $\Delta$ -{}-fast \\" in Table(["(μ+λ) Δ --fast"], []).to_latex()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_pdflatex_compiles_a_table_of_odd_names(tmp_path):
    names = [*NAMES, *map(chr, range(128)), "Metelková čćđšž Łęcki", "(μ/\u03c1+λ) ≤ Ω", "c\u030c"]
    Table(["name"], [[name] for name in names]).save(tmp_path / "table.tex")
    (tmp_path / "paper.tex").write_text(r"\documentclass{article}\begin{document}\input{table}\end{document}")
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=tmp_path, input=b"", capture_output=True)
    assert done.returncode == 0, done.stdout


def test_a_notebook_shows_names_as_text():
    shown = html.fromstring(es.compare({name: [k, 2 * k] for k, name in enumerate(NAMES)})._repr_html_())
    assert not shown.xpath("//script")
    assert set(NAMES) <= {cell.text for cell in shown.xpath("//td")}


def test_an_unknown_ending_is_refused(tmp_path):
    with pytest.raises(es.InputError, match="file ending"):
        TABLE.save(tmp_path / "table.doc")
