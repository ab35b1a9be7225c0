"""Finding formulas. `search` runs episodes, and `episode` is where the edits meet."""
