"""report.html, from the folder alone and in a real browser."""

import shutil
import sqlite3

import numpy as np
import pytest
from lxml import html
from playwright.sync_api import sync_playwright

import evosmith as es
from evosmith.api.reporting import write_report

NAMES = ["</script><script>alert(1)</script>", "=1+1", "<b>a_b</b> & c"]
SPACE = {"<i>x</i>": es.Float(0, 1), "kind": es.Choice(NAMES)}
DE = "de/rand/1/bin"


def target(config, instance, seed):
    if config["<i>x</i>"] > 0.8:
        raise ValueError("<img src=x onerror=alert(1)>")
    return (config["<i>x</i>"] - 0.2) ** 2 + NAMES.index(config["kind"]) + np.random.default_rng(seed).random()


def two_costs(config):
    return {NAMES[0]: config["x"], NAMES[2]: 1 - config["x"]}


def spheres():
    return [es.problem("sphere", dim=2, instance=k) for k in range(6)]


STUDIES = {
    "tune": (
        lambda out: es.tune(target, SPACE, runs=80, out=out),
        {"Best against default", "Progress", "Importance", "Effects", "Regions kept and dropped", "Failures"},
    ),
    "front": (
        lambda out: es.tune(two_costs, {"x": es.Float(0, 1, depth=3)}, method="afa", runs=150, out=out),
        {"Pareto front", "Effects"},
    ),
    "breed": (
        lambda out: es.breed(
            spheres(), evaluations=200, runs=100, operators=["Select", "Differential", "Binomial"], out=out
        ),
        {"The algorithm", "Convergence on unseen problems"},
    ),
    "compare": (
        lambda out: es.compare(
            {name: (DE, {"size": 5 + 9 * k}) for k, name in enumerate(NAMES)},
            spheres(),
            evaluations=200,
            seeds=4,
            out=out,
        ),
        {"Ranking", "Convergence", "Distributions", "Runtimes", "Observed significance"},
    ),
}


def heading(folder):
    return html.parse(folder / "report.html", html.HTMLParser(huge_tree=True)).findtext(".//h1")


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.mark.parametrize("name", STUDIES)
def test_a_report_draws_every_plot_offline_and_fits_a_phone(name, browser, tmp_path):
    study, sections = STUDIES[name]
    result, address = study(tmp_path), (tmp_path / "report.html").as_uri()
    page, trouble = browser.new_page(viewport={"width": 375, "height": 700}), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda found: trouble.append(found))
    page.on("request", lambda request: request.url == address or trouble.append(request.url))
    page.goto(address)
    page.wait_for_function("() => [...document.querySelectorAll('.plot')].every(p => p.querySelector('.trace path'))")
    assert trouble == []
    assert page.inner_text("h1") == result.verdict
    assert sections <= set(page.locator("h2").all_inner_texts())
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    if name in ("tune", "compare"):
        assert NAMES[2] in page.locator(".plot text").all_text_contents()
    page.close()


def test_a_report_is_rebuilt_while_its_study_runs(tmp_path):
    seen = []

    def watching(config):
        seen.append(len(seen) == 15 and write_report(tmp_path) and heading(tmp_path))
        return config["x"]

    watching.identity = "fixed"
    es.tune(watching, {"x": es.Float(0, 1)}, method="afo", runs=100, out=tmp_path)
    assert seen[15] == "This study is unfinished, at 15 of 100 runs. It has no answer yet."


def test_a_comparison_that_was_killed_has_a_provisional_report(tmp_path):
    es.compare({"a": lambda config: 1, "b": lambda config: 2}, out=tmp_path)
    with sqlite3.connect(tmp_path / "study.sqlite") as database:
        database.execute("DELETE FROM runs WHERE position > 20")
        database.execute("DELETE FROM notes WHERE name = 'result'")
    write_report(tmp_path)
    assert heading(tmp_path) == "So far: a is better than b."


def test_a_report_that_fails_does_not_lose_the_result(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("evosmith.report.page.render", lambda *_: 1 / 0)
    assert es.compare({"a": lambda config: 1, "b": lambda config: 2}, out=tmp_path).ranking == ["a", "b"]
    assert ((tmp_path / "result.json").exists(), "No report" in caplog.text) == (True, True)


def test_a_report_of_the_users_own_is_not_overwritten(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(es.InputError, match="would overwrite"):
        es.compare({"a": [1], "b": [2]}, out=tmp_path)


def test_a_report_of_100_000_runs_is_under_10_mb(tmp_path):
    es.compare(dict(zip("abcd", np.random.default_rng(1).random((4, 25_000)), strict=True)), out=tmp_path)
    assert (tmp_path / "report.html").stat().st_size < 10e6
