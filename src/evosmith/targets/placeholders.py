"""Placeholders such as {size} and {seed}, in a command's arguments and in a template's lines."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from evosmith.errors import InputError, unknown
from evosmith.space import Config, Space

_EACH = {"name", "value"}
_OF_A_RUN = ("instance", "seed", "file", "output", "scratch")

Group = Sequence[str]
"""Texts that are kept or left out together: a switch and its value, or one line."""


def as_text(value: Any) -> str:
    """A value for a program to read. A float keeps every digit and has no exponent: ECF reads 3e1 as 3."""
    if isinstance(value, float):
        return np.format_float_positional(value, trim="-")
    return str(value).lower() if isinstance(value, bool | None) else str(value)


def instance_values(instance: Any) -> dict[str, Any]:
    """The placeholders that an instance fills."""
    if isinstance(instance, Mapping):
        return {f"instance.{key}": value for key, value in instance.items()}
    return {} if instance is None else {"instance": instance}


class Placeholders:
    """Fills groups of texts, for one space and its instances. A value is never read again for placeholders."""

    def __init__(self, space: Space, instances: Sequence[Any]) -> None:
        self._space, self._conditional = space, space.conditional
        self._of_instances = set.intersection(*map(set, {tuple(instance_values(one)) for one in instances}))
        self._has_instances = any(one is not None for one in instances)
        self._known = {*space.names, *_EACH, *_OF_A_RUN, *self._of_instances}
        names = "|".join([*map(re.escape, sorted(self._known)), r"[^\W\d][\w.-]*"])
        self._pattern = re.compile(rf"\{{(\{{(?:{names})\}})\}}|\{{({names})\}}")
        self.used: set[str] = set()

    def names(self, group: Group) -> set[str]:
        return {match[2] for text in group for match in self._pattern.finditer(text) if match[2]}

    def register(self, group: Group) -> None:
        """Check a group, and note what it uses."""
        names = self.names(group)
        self.use(names)
        conditions = {self._conditional.get(name) for name in names & set(self._space.names)}
        if any(conditions) and (len(conditions) > 1 or names - set(self._space.names) - {"scratch"}):
            raise InputError(
                f"{' '.join(group).strip()[:200]!r} is left out while one of its parameters is inactive, and the other "
                "placeholders with it; give that parameter an argument or a line of its own"
            )

    def use(self, names: Iterable[str]) -> None:
        for name in sorted(names):
            if name == "instance" and name not in self._of_instances:
                raise InputError("{instance} needs instances; if they are tables, name a key, as in {instance.file}")
            if name not in self._known:
                raise InputError(f"{unknown('placeholder', name, sorted(self._known))} ({{{{{name}}}}} gives braces)")
            if name in self._space.names and name in _OF_A_RUN:
                raise InputError(f"{{{name}}} is evosmith's own placeholder; give the parameter another name")
            self.used.add(name)

    def strands(self, switch: str, text: str) -> bool:
        """Whether `text` is a bare value that may be left out or repeated, while the switch before it stays."""
        whole = self._pattern.fullmatch(text)
        comes_and_goes = whole and (whole[2] in self._conditional or self._repeats({whole[2]}))
        return bool(comes_and_goes) and switch.startswith("-") and "=" not in switch

    def require_effect(self) -> None:
        """Refuse a parameter or instances that the program would never see."""
        unused = [name for name in self._space.names if name not in self.used | self._space.switches]
        if unused and not self._repeats(self.used):
            raise InputError(
                f"the program never gets the parameter {unused[0]!r}; put {{{unused[0]}}} in the command, "
                'or "--{name}={value}" for all parameters'
            )
        if self._has_instances and not self.used & self._of_instances:
            raise InputError("the program never gets the instance; put {instance} in the command")

    def fill(self, group: Group, config: Config, values: Mapping[str, Any]) -> list[str]:
        """Nothing if a parameter in it is inactive; with {name} or {value}, once for each that has no other place."""
        names, values = self.names(group), {**config, **values}
        if any(name in self._conditional and name not in config for name in names):
            return []
        others = [{"name": name, "value": value} for name, value in config.items() if name not in self.used]
        turns = [values | other for other in others] if self._repeats(names) else [values]
        return [word for turn in turns for text in group for word in self._words(text, turn)]

    def _repeats(self, names: set[str]) -> bool:
        return bool(names & _EACH - set(self._space.names))

    def _words(self, text: str, values: Mapping[str, Any]) -> list[str]:
        """A list that stands alone is several arguments."""

        def words(name: str) -> list[str]:
            return list(map(as_text, values[name] if isinstance(values[name], list | tuple) else [values[name]]))

        if (whole := self._pattern.fullmatch(text)) and whole[2]:
            return words(whole[2])
        return [self._pattern.sub(lambda match: match[1] or " ".join(words(match[2])), text)]
