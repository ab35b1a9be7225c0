"""report.html: one file that opens offline, made from a snapshot of a study's folder."""

from evosmith.report.page.breeding import breed_page
from evosmith.report.page.comparing import compare_page
from evosmith.report.page.document import Page, render
from evosmith.report.page.tuning import tune_page
from evosmith.study.snapshot import Snapshot

__all__ = ["page_of", "render"]


def page_of(snapshot: Snapshot) -> Page:
    return {"tune": tune_page, "breed": breed_page, "compare": compare_page}[snapshot.description["job"]](snapshot)
