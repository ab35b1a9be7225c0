"""Studies: the runs that a job plans, the workers that make them, and the store that keeps them."""

from evosmith.study.driver import Watcher, drive
from evosmith.study.history import History
from evosmith.study.ledger import Job, Ledger, Ticket, open_ledger
from evosmith.study.run import Cost, Outcome, Request, Run, Target

__all__ = [
    "Cost",
    "History",
    "Job",
    "Ledger",
    "Outcome",
    "Request",
    "Run",
    "Target",
    "Ticket",
    "Watcher",
    "drive",
    "open_ledger",
]
