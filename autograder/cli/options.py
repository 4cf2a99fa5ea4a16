"""Options that several commands take."""

from pathlib import Path

import click

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
no_sandbox = click.option(
    "--no-sandbox", is_flag=True, help="Run notebooks unconfined, with all of your own rights."
)
python = click.option("--python", metavar="PATH", help="Run student code with this Python.")
encoding = click.option(
    "--encoding", metavar="NAME", help="Of the roster or sheet, such as cp1250, if it is not UTF-8."
)
jobs = click.option("--jobs", type=click.IntRange(1), help="Workers.  [default: one per core]")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
