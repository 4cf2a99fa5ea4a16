"""The command line. Each command parses, calls and prints, and imports only what it uses."""

import contextlib
import signal
import sqlite3
import sys
import threading
from pathlib import Path
from textwrap import indent
from typing import Any

import click

from autograder import __version__
from autograder.errors import AutograderError

NEEDS_A_PERSON, COULD_NOT_START, INTERRUPTED = 1, 2, 130
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_FOLDER = click.Path(file_okay=False, path_type=Path)
_no_sandbox = click.option(
    "--no-sandbox", is_flag=True, help="Run notebooks unconfined, with all of your own rights."
)
_python = click.option("--python", metavar="PATH", help="Run student code with this Python.")
_encoding = click.option(
    "--encoding", metavar="NAME", help="Of the roster or sheet, such as cp1250, if it is not UTF-8."
)


def _repeat_lost_interrupt(lost: sys.UnraisableHookArgs) -> None:
    """Python drops a Ctrl-C that lands in a finaliser, and the run would go on."""
    if lost.exc_type is KeyboardInterrupt:
        threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(lost)


def _stop_as_on_ctrl_c() -> None:
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) is not signal.SIG_IGN:  # As `nohup` leaves it.
            signal.signal(number, signal.default_int_handler)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        sys.unraisablehook = _repeat_lost_interrupt
        _stop_as_on_ctrl_c()
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (AutograderError, OSError, sqlite3.Error) as error:
            click.echo(f"autograder: {error}", err=True)
            sys.exit(COULD_NOT_START)
        except KeyboardInterrupt:
            with contextlib.suppress(OSError):  # The terminal may be what has gone.
                click.echo("\nStopped. The same command carries on from here.", err=True)
            sys.exit(INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Grade Jupyter notebook assignments."""


@main.command()
@click.argument("assignment")
@click.argument("submissions", nargs=-1, type=click.Path(path_type=Path))
@click.option("--out", type=_FOLDER, help="Where results go.  [default: results/NAME]")
@click.option("--jobs", type=click.IntRange(1), help="Workers.  [default: one per core]")
@click.option("--roster", type=_FILE, help="The class list, or the LMS's gradebook export.")
@_encoding
@click.option("--regrade", is_flag=True, help="Grade again even what has not changed.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@_python
@_no_sandbox
def grade(assignment: str, submissions: tuple[Path, ...], no_sandbox: bool, **options: Any) -> None:
    """Grade notebooks, folders, zips or an LMS download.

    ASSIGNMENT is a name under ./solutions, such a folder, an Otter autograder.zip, or an nbgrader
    source/NAME folder. With no SUBMISSIONS, the attempts that are already stored are graded.
    """
    import logging

    from autograder import grading
    from autograder.reports.terminal import summary

    logging.disable()  # Dask logs tracebacks for what is reported here in one line.
    run = grading.grade(assignment, submissions, sandbox=not no_sandbox, progress=True, **options)
    click.echo(summary(run.snapshot, run.changes, run.notices, run.graded, run.out))
    sys.exit(NEEDS_A_PERSON if run.needs_attention else 0)


@main.command()
@click.argument("name")
@click.option("--text", is_flag=True, help="Write the master as Markdown, not as a notebook.")
def new(name: str, text: bool) -> None:
    """Start an assignment in solutions/NAME."""
    from autograder.authoring.new import new_assignment

    folder = new_assignment(name, text=text)
    click.echo(f"Wrote {folder}. Edit it, then run: autograder verify {name}")


@main.command()
@click.argument("name")
@click.option("--check", is_flag=True, help="Write nothing, and fail if the handout is stale.")
@click.option("--gradescope", is_flag=True, help="Also write a zip to upload to Gradescope.")
def build(name: str, check: bool, gradescope: bool) -> None:
    """Make the students' handout in assignments/NAME."""
    from autograder.authoring import build as handouts
    from autograder.formats.load import load_assignment

    assignment = load_assignment(name)
    folder = handouts.handout_folder(assignment)
    if check and not handouts.is_current(assignment):
        click.echo(f"{folder} is out of date. Run: autograder build {name}", err=True)
        sys.exit(NEEDS_A_PERSON)
    if not (gradescope and assignment.path.is_file()):
        changed = not check and handouts.build(assignment)
        click.echo(f"Wrote {folder}." if changed else f"{folder} is up to date.")
    if gradescope:
        from autograder.gradescope.package import write_package

        click.echo(f"Wrote {write_package(assignment)}. It holds the solutions: keep it private.")


@main.command()
@click.argument("name")
@click.option("--seeds", type=click.IntRange(1), default=3, show_default=True, help="Seeds to try.")
@_python
@_no_sandbox
def verify(name: str, seeds: int, python: str | None, no_sandbox: bool) -> None:
    """Show that the checks pass right answers and catch wrong ones."""
    from autograder.authoring.verify import verify
    from autograder.formats.load import load_assignment

    sandbox = sys.platform == "linux" and not no_sandbox  # Only the author's own code runs.
    failed = False
    for finding in verify(load_assignment(name), seeds=seeds, sandbox=sandbox, python=python):
        failed |= bool(finding.problems)
        mark = click.style("FAIL", "red") if finding.problems else click.style("ok  ", "green")
        click.echo(f"{mark} {finding.claim}")
        for line in (*finding.problems, *finding.remarks):
            click.echo(indent(line, " " * 7))
    sys.exit(NEEDS_A_PERSON if failed else 0)


@main.command()
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.option("--name", help="Of the new assignment.  [default: the source's]")
@_python
@_no_sandbox
def convert(source: Path, name: str | None, python: str | None, no_sandbox: bool) -> None:
    """Turn an nbgrader source folder or an Otter master into solutions/NAME, with hidden checks."""
    from autograder.conversion.convert import convert

    sandbox = sys.platform == "linux" and not no_sandbox  # Only the author's own code runs.
    needs_a_person = False
    for converted in convert(source, name, sandbox=sandbox, python=python):
        click.echo("\n".join(converted.said))
        for heading, lines in converted.problems.items():
            click.echo(f"\n{heading}:\n{indent('\n'.join(lines), '  ')}")
            needs_a_person = True
    sys.exit(NEEDS_A_PERSON if needs_a_person else 0)


@main.command()
@click.argument("results", metavar="DIR", type=_FOLDER)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: any free port]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def review(results: Path, port: int, no_browser: bool) -> None:
    """Mark written answers and adjust scores in a browser."""
    from autograder.web.server import serve

    def announce(address: str) -> None:
        click.echo(f"Reviewing {results} at {address}\nPress Ctrl-C to stop.")
        if not no_browser:
            click.launch(address)

    serve(results, port, announce)


@main.command()
@click.argument("results", metavar="DIR", type=_FOLDER)
@click.option(
    "--to",
    "target",
    required=True,
    type=click.Choice(
        ["canvas", "moodle", "blackboard", "brightspace", "nbgrader", "otter"], False
    ),
)
@click.option("--sheet", type=_FILE, help="The LMS's own sheet.  [default: the roster]")
@click.option("--column", help="The grade column to fill, where the sheet has several.")
@_encoding
def export(results: Path, target: str, **options: Any) -> None:
    """Write the file to upload to the LMS, and a zip of the feedback."""
    from autograder.reports.export import export

    done = export(results, target, **options)
    click.echo(f"Wrote {done.grades} and {done.feedback}.")
    for student, reason in done.left_out.items():
        click.echo(f"  Left out {student}: {reason}")
    sys.exit(NEEDS_A_PERSON if done.left_out else 0)
