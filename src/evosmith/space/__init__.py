"""Parameters, the space that they span, and regions of it."""

from evosmith.space.parameters import Choice, Config, Float, Int, Parameter, Value
from evosmith.space.region import Box, Region
from evosmith.space.space import ALGORITHM, Space

__all__ = ["ALGORITHM", "Box", "Choice", "Config", "Float", "Int", "Parameter", "Region", "Space", "Value"]
