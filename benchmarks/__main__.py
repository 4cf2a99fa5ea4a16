import tempfile
from pathlib import Path

import click

from benchmarks import course, scale, server, versus

BENCHMARKS = {
    benchmark.__name__: benchmark
    for benchmark in (
        *(versus.light, versus.plots, versus.data_science, versus.one),
        *(course.overhead, course.endless, course.trouble, course.authoring, course.copies),
        *(scale.start_up, scale.workers, scale.large_class, scale.large_inputs),
        *(scale.review, scale.cluster),
        *(server.feedback, server.course_feedback, server.rush, server.term),
    )
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option(
    "--size", default=200, show_default=True, help="The class size. Others scale with it."
)
def main(names: tuple[str, ...], size: int) -> None:
    """Run the named benchmarks, or all of them."""
    for name in names or BENCHMARKS:
        print(BENCHMARKS[name].__doc__, flush=True)
        with tempfile.TemporaryDirectory() as folder:
            BENCHMARKS[name](Path(folder), size)


main()
