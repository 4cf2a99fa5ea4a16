"""Run as a script, by any Python that has IPython, to become a warden or a student's process.

Its one argument is JSON. `borrowed` maps the pure-Python packages that it takes from the grader's
environment to their files, so that the rest of that environment stays off its path.
"""

import importlib.util
import json
import site
import sys
from pathlib import Path
from types import ModuleType


class Borrowed:
    def __init__(self, files: dict[str, str]) -> None:
        self._files = files

    def find_spec(self, name: str, path: object, target: ModuleType | None = None) -> object:
        file = self._files.get(name)
        return importlib.util.spec_from_file_location(name, file) if file else None


def main() -> None:
    options = json.loads(sys.argv.pop())
    # An editable install puts a whole checkout on the path, solutions and all.
    homes = [sys.prefix, sys.base_prefix, *([site.USER_SITE] if site.ENABLE_USER_SITE else [])]
    installed = {str(Path(folder)) for folder in site.getsitepackages()}
    sys.path[:] = [
        entry
        for entry in sys.path
        if entry in installed
        or any(Path(entry).is_relative_to(Path(str(home), "lib")) for home in homes)
        or any(Path(entry).is_relative_to(Path(str(home), sys.platlibdir)) for home in homes)
        or entry == (site.ENABLE_USER_SITE and site.USER_SITE)
    ]
    sys.path += options["extra"]
    sys.meta_path.insert(0, Borrowed(options["borrowed"]))  # type: ignore[arg-type]

    from autograder.execution.backends.start import start

    start(options)


if __name__ == "__main__":
    main()
