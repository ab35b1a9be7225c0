"""The kinds of thing that a study can run. Import each from its own module: only built-in algorithms need numba."""
