"""The `autograder` command."""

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
from autograder.cli import options
from autograder.cli.people import people
from autograder.errors import AutograderError

NEEDS_A_PERSON, COULD_NOT_START, INTERRUPTED = 1, 2, 130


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


main.add_command(people)


@main.command()
@click.argument("assignment")
@click.argument("submissions", nargs=-1, type=click.Path(path_type=Path))
@click.option("--out", type=options.FOLDER, help="Where results go.  [default: results/NAME]")
@options.jobs
@click.option("--roster", type=options.FILE, help="The class list, or the LMS's gradebook export.")
@options.encoding
@click.option("--regrade", is_flag=True, help="Grade again even what has not changed.")
@options.scheduler
@options.python
@options.no_sandbox
def grade(assignment: str, submissions: tuple[Path, ...], no_sandbox: bool, **more: Any) -> None:
    """Grade notebooks, folders, zips or an LMS download.

    ASSIGNMENT is a name under ./solutions, such a folder, an Otter autograder.zip, or an nbgrader
    source/NAME folder. With no SUBMISSIONS, the attempts that are already stored are graded.
    """
    import logging

    from autograder import grading
    from autograder.reports.terminal import summary

    logging.disable()  # Dask logs tracebacks for what is reported here in one line.
    run = grading.grade(assignment, submissions, sandbox=not no_sandbox, progress=True, **more)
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
@options.python
@options.no_sandbox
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
@options.python
@options.no_sandbox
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
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@options.jobs
@options.scheduler
@options.python
@options.no_sandbox
def serve(host: str, port: int, no_sandbox: bool, **more: Any) -> None:
    """Take attempts and give feedback, for the assignments in ./course.toml."""
    from autograder.course.course import Course
    from autograder.web import server

    def announce(address: str, course: Course) -> None:
        proxy = f", behind {course.address}" if course.settings.address else ""
        click.echo(f"Serving at {address}{proxy}\nPress Ctrl-C to stop.")

    server.serve(host, port, announce, sandbox=not no_sandbox, **more)


@main.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Copy the whole course into one zip, even while it is served."""
    from autograder.course.backup import back_up
    from autograder.text import count

    click.echo(f"Wrote {file}, with {count(back_up(file), 'gradebook')}. Keep it private.")


@main.command()
@click.argument("results", metavar="DIR", type=options.FOLDER)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: any free port]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--marker", metavar="NAME", help="Whose marks these are.  [default: your login]")
def review(results: Path, port: int, marker: str | None, no_browser: bool) -> None:
    """Mark written answers and adjust scores in a browser."""
    from autograder.web import server

    def announce(address: str) -> None:
        click.echo(f"Reviewing {results} at {address}\nPress Ctrl-C to stop.")
        if not no_browser:
            click.launch(address)

    server.review(results, port, marker, announce)


@main.command()
@click.argument("results", metavar="DIR", type=options.FOLDER)
@click.option(
    "--to",
    "target",
    required=True,
    type=click.Choice(
        ["canvas", "moodle", "blackboard", "brightspace", "nbgrader", "otter"], False
    ),
)
@click.option("--sheet", type=options.FILE, help="The LMS's own sheet.  [default: the roster]")
@click.option("--column", help="The grade column to fill, where the sheet has several.")
@options.encoding
def export(results: Path, target: str, **more: Any) -> None:
    """Write the file to upload to the LMS, and a zip of the feedback."""
    from autograder.reports.export import export

    done = export(results, target, **more)
    click.echo(f"Wrote {done.grades} and {done.feedback}.")
    for student, reason in done.left_out.items():
        click.echo(f"  Left out {student}: {reason}")
    sys.exit(NEEDS_A_PERSON if done.left_out else 0)
