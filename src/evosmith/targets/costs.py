"""The ways to read a cost from a finished program."""

import json
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from evosmith.errors import InputError
from evosmith.study import Cost
from evosmith.targets.process import Finished

_JSON_TRIES = 1000


class Unreadable(Exception):
    """The output holds no cost. The message continues "the command ..."."""


class CostReader(ABC):
    """`pattern` is sought in the whole output, of which otherwise only the end is kept."""

    pattern: re.Pattern[str] | None = None

    @abstractmethod
    def __call__(self, finished: Finished) -> Cost: ...


@dataclass(frozen=True)
class Time(CostReader):
    def __call__(self, finished: Finished) -> Cost:
        return finished.seconds


@dataclass(frozen=True)
class LastLine(CostReader):
    """The last line that is not blank must be just `count` numbers: "error in line 3" is no cost of 3."""

    count: int = 1

    def __call__(self, finished: Finished) -> Cost:
        line = "".join(finished.stdout.text.rstrip().splitlines()[-1:])
        if len(line.split()) != self.count:
            wanted = "the cost alone" if self.count == 1 else f"{self.count} costs"
            raise Unreadable(f"ended its output with {line[-200:]!r}, where {wanted} should stand")
        return numbered([number(word) for word in line.split()])


@dataclass(frozen=True)
class Pattern(CostReader):
    """The last match on standard output, or else on standard error. Named groups are several costs."""

    text: str

    def __post_init__(self) -> None:
        try:
            pattern = re.compile(self.text)
        except (re.error, TypeError, RecursionError, OverflowError) as error:
            raise InputError(f"pattern {self.text!r} is not a regular expression: {error}") from None
        if pattern.groups != 1 and not pattern.groupindex:
            raise InputError(r"pattern needs one group around the cost, as in 'best: (\S+)', or a named one for each")
        object.__setattr__(self, "pattern", pattern)

    def __call__(self, finished: Finished) -> Cost:
        if not (match := finished.stdout.match or finished.stderr.match):
            raise Unreadable(f"printed no line that matches '{self.text}'")
        return {name: number(text) for name, text in match.groupdict().items()} or number(match[1])


@dataclass(frozen=True)
class Json(CostReader):
    """Keys, with dots for nesting, of the last JSON object that starts a line and has them."""

    keys: Sequence[str]

    def __call__(self, finished: Finished) -> Cost:
        text = finished.stdout.text
        for start in reversed(list(re.finditer(r"^[ \t]*\{", text, re.MULTILINE))[-_JSON_TRIES:]):
            try:
                found = json.JSONDecoder().raw_decode(text, start.end() - 1)[0]
                values = {key: _look_up(found, key) for key in self.keys}
            except (ValueError, LookupError, TypeError, RecursionError):
                continue
            costs = {key: number(json.dumps(value)) for key, value in values.items()}
            return costs if len(costs) > 1 else costs[self.keys[0]]
        raise Unreadable(f"printed no JSON object with {' and '.join(map(repr, self.keys))}")


def number(text: str | None) -> float:
    try:
        if math.isfinite(value := float(text or "")):
            return value
    except ValueError:
        pass
    raise Unreadable(f"gave {text!r:.200} as its cost, which is not a finite number")


def numbered(costs: Sequence[float]) -> Cost:
    """Costs that have no names: one as it is, and several as cost1, cost2 and so on."""
    return costs[0] if len(costs) == 1 else {f"cost{position}": cost for position, cost in enumerate(costs, 1)}


def _look_up(found: Any, key: str) -> Any:
    for part in [key] if key in found else key.split("."):
        found = found[int(part) if isinstance(found, list) else part]
    return found
