"""A right answer keeps its marks, whatever else is in the notebook and however it was saved."""

import json

import pytest

from tests.helpers.course import DOUBLE, RIGHT, SQUARE, Course, cell, notebook

NEEDS_NUMPY = "import numpy as np\ndef double(x):\n    return np.multiply(2, x)"


def beside(line):
    """The line stands in the answer's own cell, above an import that the answer needs."""
    return notebook(f"{line}\n{NEEDS_NUMPY}", SQUARE)


def between(*cells):
    return notebook(DOUBLE, *cells, SQUARE)


def factor_from(source):
    """The answer is right only if this code really ran, and set `factor`."""
    return notebook(source, "def double(x):\n    return factor * x", SQUARE)


def resaved(change):
    document = json.loads(RIGHT)
    change(document)
    return json.dumps(document).encode()


KEEPS_MARKS = {
    "line_magics": beside("%matplotlib inline\n%load_ext autoreload\n%autoreload 2\n%timeit 1"),
    "unknown_magic": beside("%tensorflow_version 2.x"),
    "config_magic": beside("%config InlineBackend.figure_format = 'retina'"),
    "time_magic": notebook(f"%%time\n{DOUBLE}", SQUARE),
    "capture_magic": notebook(f"%%capture out\n{DOUBLE}", SQUARE),
    "timed_assignment": factor_from("%time factor = 2"),
    "writefile_magic": notebook(f"%%writefile mine.py\n{DOUBLE}", "from mine import *", SQUARE),
    "cd_magic": factor_from("!mkdir sub\nif True:\n    %cd sub\n    factor = 2"),
    "bash_magic": between("%%bash\necho hello"),
    "shell_output": factor_from("lines = !echo 2\nfactor = int(lines[0])"),
    "pip_magic": beside("%pip install no-such-package"),
    "pip_shell": beside("!pip install no-such-package"),
    "pip_bare": between("pip install no-such-package"),
    "gui_backend": factor_from(
        "import matplotlib\nmatplotlib.use('TkAgg')\n%matplotlib qt\n"
        "import matplotlib.pyplot as plt\nfactor = len(plt.subplots(2)[1])\nplt.show()"
    ),
    "saves_a_figure": factor_from(
        "import os, matplotlib.pyplot as plt\nplt.title('a')\nplt.savefig('f.png')\n"
        "factor = 1 + os.path.exists('f.png')"
    ),
    "widgets": factor_from(
        "import ipywidgets as w\ns = w.IntSlider(2)\ndisplay(s)\nfactor = s.value"
    ),
    "tqdm": factor_from("from tqdm.notebook import tqdm\nfactor = sum(1 for _ in tqdm(range(2)))"),
    "top_level_await": factor_from("import asyncio\nfactor = await asyncio.sleep(0, 2)"),
    "process_pool": factor_from(
        "import multiprocessing as mp\ndef one(_):\n    return 1\n"
        "with mp.Pool(2) as pool:\n    factor = sum(pool.map(one, range(2)))"
    ),
    "executor_in_answer": notebook(
        "from concurrent.futures import ProcessPoolExecutor\ndef twice(v):\n    return 2 * v\n"
        "def double(x):\n    with ProcessPoolExecutor(2) as pool:\n"
        "        return list(pool.map(twice, x))",
        SQUARE,
    ),
    "shared_value": factor_from("import multiprocessing as mp\nfactor = mp.Value('i', 2).value"),
    "thread_pool_kept": notebook(
        "from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(1)\n"
        "pool.submit(int).result()\ndef double(x):\n    return pool.submit(lambda: 2 * x).result()",
        SQUARE,
    ),
    "writes_files": factor_from(
        "import shutil\nopen('a', 'w').write('2')\nshutil.copy2('a', 'b')\n"
        "factor = int(open('b').read())"
    ),
    "chdir": beside("import os\nos.mkdir('sub')\nos.chdir('sub')\nos.chdir('/content/drive')"),
    "colab": beside("from google.colab import drive\ndrive.mount('/content/drive')"),
    "unused_import": notebook(NEEDS_NUMPY.replace("numpy as", "not_here, numpy as"), SQUARE),
    "unused_import_inside": notebook(DOUBLE.replace("\n", "\n    import not_here\n"), SQUARE),
    "input": beside("name = input('Your name? ')"),
    "download": beside("import socket\nsocket.create_connection(('127.0.0.1', 0))"),
    "absolute_path": beside("data = open('/Users/sample/data.csv').read()\nprint(data)"),
    "syntax_error": between("def broken(:\n    pass"),
    "syntax_error_beside": beside("print 'hello'"),
    "exception": between("1 / 0"),
    "sys_exit": between("import sys\nsys.exit(0)", "exit()", "raise KeyboardInterrupt"),
    "debuggers": notebook(
        "import pdb\ndef double(x):\n    breakpoint()\n    pdb.set_trace()\n    return 2 * x",
        SQUARE,
    ),
    "floods_output": between("for _ in range(300):\n    print('x' * 10**6)"),
    "spinning_thread": between(
        "import threading\ndef spin():\n    while True: pass\nthreading.Thread(target=spin).start()"
    ),
    "future_still_running": notebook(
        "import time\nfrom concurrent.futures import ThreadPoolExecutor\ndef slowly():\n"
        "    while time.thread_time() < 0.5: pass\n    return 2\n"
        "factor = ThreadPoolExecutor(1).submit(slowly)",
        "double = lambda x: factor.result() * x",
        SQUARE,
    ),
    "captured_text": factor_from("%%capture out\nprint(2)").replace(
        b"factor * x", b"int(out.stdout) * x"
    ),
    "failing_command": factor_from("if True:\n    !false\n    factor = 2"),
    "top_level_task": factor_from(
        "import asyncio\ntask = asyncio.create_task(asyncio.sleep(0, 2))\nfactor = await task"
    ),
    "settings_of_the_cells": notebook(
        "import decimal\ndecimal.getcontext().prec = 2",
        "double = lambda x: decimal.getcontext().prec * x",
        SQUARE,
    ),
    "failing_loop_runs_once": notebook(
        "w = []",
        "for n in range(2):\n    w.append(n)\n    if n == 1: plt.plot(w)\n    factor = 0",
        "double = lambda x: len(w) * x",
        SQUARE,
    ),
    "failing_call_runs_once": notebook(
        "w = [0]\ndef grow():\n    w.append(1)\n    return LATER",
        "result = grow()",
        "LATER = 1\ndouble = lambda x: len(w) * x",
        SQUARE,
    ),
    "failing_argument_runs_once": notebook(
        "w = [0]", "pair = w.append(1), LATER", "LATER = 1\ndouble = lambda x: len(w) * x", SQUARE
    ),
    "helper_of_a_value_comes_later": notebook(
        "def get(): return TWO", "K = get()", "TWO = 2\ndouble = lambda x: K * x", SQUARE
    ),
    "stale_line": factor_from("factor = 2\nfactor = LATER\nLATER = 9"),
    "names_an_installer": factor_from(
        "!echo 'pip install it' > note\nfactor = len(open('note').read(2))"
    ),
    "timeit_with_repeats": factor_from("w = []\n%timeit -r 2 w.append(1)\nfactor = len(w)"),
    "bare_fork": between("import os\nos.fork()"),
    "interpreter_state": notebook(
        "import sys, warnings, gc, numpy as np\nsys.setrecursionlimit(60)\nsys.stdout.close()\n"
        "sys.stdout = None\nwarnings.simplefilter('error')\nnp.seterr(all='raise')\ngc.disable()",
        "def double(x):\n    print(np.log(np.zeros(1)))\n    return 2 * x",
        SQUARE,
    ),
    "helper_comes_later": notebook(
        "def double(x):\n    return add(x, x)", SQUARE, "from operator import add"
    ),
    "default_comes_later": notebook("def double(x, k=TWO):\n    return k * x", SQUARE, "TWO = 2"),
    "reversed_chain": notebook("double = lambda x: K * x", "K = B", "B = A", "A = 2", SQUARE),
    "stub_then_early_answer": notebook(
        "def double(x): ...", "def double(x, k=K): return k * x", "K = 2", SQUARE
    ),
    "captured_colab": notebook(
        f"%%capture --no-stderr out\nimport google.colab\n{DOUBLE}", "out.show()", SQUARE
    ),
    "defined_twice": notebook("def double(x):\n    ...", DOUBLE, SQUARE, SQUARE),
    "name_reused_for_result": notebook(DOUBLE, SQUARE, "square = square(3)"),
    "edits_its_argument": notebook("def double(x):\n    x *= 2\n    return x", SQUARE),
    "lambda": notebook("double = lambda x: (*(2 * x),)", SQUARE),
    "bom": b"\xef\xbb\xbf" + RIGHT,
    "utf16": RIGHT.decode().encode("utf-16"),
    "crlf": RIGHT.replace(b"\\n", b"\\r\\n").replace(b"\n", b"\r\n"),
    "duplicate_ids": notebook(cell(DOUBLE, id="a"), cell(SQUARE, id="a")),
    "no_metadata": resaved(lambda d: [part.pop("metadata") for part in (d, *d["cells"])]),
    "foreign_kernel": notebook(DOUBLE, SQUARE, kernelspec={"name": "conda-env-x"}, widgets={}),
    "editor_quirks": notebook(
        cell("Text", "markdown", outputs=[], execution_count=0),
        cell(DOUBLE, block_group="a", outputs=[{"transient": {}}]),
        {"cell_type": "code", "source": SQUARE.splitlines(keepends=True), "metadata": None},
    ),
    "jupyterlite": beside("import piplite\nawait piplite.install('numpy')"),
    "nbformat_3": json.dumps(
        {
            "nbformat": 3,
            "worksheets": [{"cells": [{"cell_type": "code", "input": [DOUBLE, "\n", SQUARE]}]}],
        }
    ).encode(),
}
SCRIPT_BY_NAME = f"""
import asyncio, pathlib
factor = asyncio.run(asyncio.sleep(0, 2)) * pathlib.Path(__file__).is_file()
double = lambda x: factor * x
{SQUARE}
"""
NOT_GRADED = {
    "empty": (b"", "unreadable", "is empty"),
    "no_cells": (notebook(), "unreadable", "is an empty notebook"),
    "cut_off": (RIGHT[:150], "unreadable", "is cut off"),
    "pdf": (b"%PDF-1.7 \xe2\xe3", "unreadable", "is a PDF"),
    "web_page": (b"<!doctype html>", "unreadable", "is a web page"),
    "other_json": (b"[1, 2]", "unreadable", "not a notebook"),
    "deep": (b"[" * 200_000, "unreadable", "nested too deeply"),
    "many_cells": (notebook(*["1"] * 5001), "unreadable", "limit of 5,000 cells"),
    "other_homework": (
        notebook("a = 1", otter={"assignment_name": "hw9"}),
        "wrong assignment",
        "hw9",
    ),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("messy"), settings='packages = ["matplotlib"]')
    files = {f"{name}.ipynb": data for name, data in KEEPS_MARKS.items()}
    files |= {f"{name}.ipynb": data for name, (data, _, _) in NOT_GRADED.items()}
    picture = {"output_type": "display_data", "data": {"image/png": "A" * 50_000_000}}
    files["large.ipynb"] = notebook(cell(DOUBLE, outputs=[picture]), SQUARE)
    files["script.py"] = f"\ufeff{DOUBLE}\n\n\n{SQUARE}\n".replace("\n", "\r\n").encode()
    files["script_by_name.py"] = SCRIPT_BY_NAME.encode()
    course.grade(files)
    return course


@pytest.mark.parametrize("name", [*KEEPS_MARKS, "large", "script", "script_by_name"])
def test_keeps_full_marks(graded, name):
    row = graded.scores()[name]
    assert (row["total"], row["status"]) == ("3", "graded"), graded.feedback(name).split("<main>")[
        1
    ]


@pytest.mark.parametrize("name", NOT_GRADED)
def test_a_file_that_cannot_be_graded_gets_a_cause_and_no_score(graded, name):
    row, (_, status, cause) = graded.scores()[name], NOT_GRADED[name]
    assert (row["double"], row["total"], row["status"]) == ("", "", status)
    assert cause in row["remark"]


def test_the_run_asks_for_a_person(graded):
    assert graded.last.returncode == 1


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("colab", "Cell 1, line 1: ModuleNotFoundError"),
        ("pip_shell", "packages are not installed during grading"),
        ("syntax_error", "Cell 2, line 1: SyntaxError"),
        ("captured_colab", "Cell 1, line 2: ModuleNotFoundError"),
        ("failing_loop_runs_once", "Cell 2, line 1: NameError"),
        ("default_comes_later", "Cell 1, line 1: This uses a name that is defined further down"),
    ],
)
def test_feedback_says_what_was_passed_over(graded, name, said):
    assert said in graded.feedback(name)
