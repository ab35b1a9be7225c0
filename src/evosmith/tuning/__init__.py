"""The tune job: search for good regions, select a winner, confirm it on fresh seeds."""

from evosmith.tuning.job import Tuner
from evosmith.tuning.result import FrontPoint, TuneResult
from evosmith.tuning.task import Task, define_task

__all__ = ["FrontPoint", "Task", "TuneResult", "Tuner", "define_task"]
