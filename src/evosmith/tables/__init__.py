"""Results as tables, and tables as text."""

from evosmith.tables.summaries import Summarized, tables_of
from evosmith.tables.table import Table

__all__ = ["Summarized", "Table", "tables_of"]
