"""The arguments that every study command takes."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

File = Annotated[Path, Argument(help="The study file.", show_default=False)]
Runs = Annotated[int | None, Option(help="The study's total of runs. Raise it to extend a study.", min=1)]
Seed = Annotated[int | None, Option(help="The study's seed.", min=0)]
Workers = Annotated[int | None, Option(help="Runs at once. Default: all cores for compiled runs, else one.", min=1)]
Scheduler = Annotated[str | None, Option(help="A Dask scheduler whose workers make the runs.", metavar="ADDRESS")]
Out = Annotated[Path | None, Option(help="The study's folder. Default: NAME.study beside the file.", metavar="DIR")]
Json = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]
