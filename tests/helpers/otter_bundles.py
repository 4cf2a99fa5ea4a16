"""Generates Otter bundles and submissions across Otter's features, from a seed."""

import json
import random

from tests.helpers.course import cell, notebook, zipped

INIT = 'import otter\ngrader = otter.Notebook("hw.ipynb")'
# Each is a condition on the student's names. {q} is the question's number.
CONDITIONS = (
    "a{q} == 1",
    "f{q}(2) == 4",
    "f{q}(-3) == -6",
    "log{q}.append(1) or len(log{q}) == 1",
    "draw{q} == 0.6394267984578837",
    "support == 'staff'",
    "noise{q} == 0.3745401188473625",
)
DOCTESTS = (
    ">>> print(f{q}(5))\n10",
    ">>> kept = a{q}\n>>> kept\n1",
    ">>> kept\n1",
    ">>> f{q}(None)\nTraceback (most recent call last):\nTypeError: no",
    ">>> f{q}(50)  # doctest: +ELLIPSIS\n1...",
    "No prompt here, so nothing runs.",
)


def ok_test(name, cases, **settings):
    return (
        f"OK_FORMAT = True\ntest = { ({'name': name, 'suites': [{'cases': cases}]} | settings)!r}"
    )


def bundle(tests, files=None, requirements=(), **config):
    environment = {"dependencies": ["python=3.13", "pip", {"pip": list(requirements)}]}
    return zipped(
        {f"tests/{name}.py": source for name, source in tests.items()}
        | {f"files/{name}": data for name, data in (files or {}).items()}
        | {"otter_config.json": json.dumps(config), "environment.yml": json.dumps(environment)}
    )


def _test_file(q, chance):
    count = chance.choice([0, 1, 2, 3, 4, 4])
    options = [
        {
            key: value
            for key, value in (
                ("points", chance.choice([0, 0.5, 1])),
                ("hidden", chance.random() < 0.5),
            )
            if chance.random() < 0.5
        }
        for _ in range(count)
    ]
    points = chance.choice([None, 4, 6.5, [chance.randint(0, 3) for _ in range(count)]])
    settings = {"points": points, "all_or_nothing": chance.random() < 0.25}
    conditions = [chance.choice(CONDITIONS).format(q=q) for _ in range(count)]
    if chance.random() < 0.5:
        texts = [
            chance.choice([f">>> {c}\nTrue", chance.choice(DOCTESTS).format(q=q)])
            for c in conditions
        ]
        cases = [{"code": text, **own} for text, own in zip(texts, options, strict=True)]
        return ok_test(f"q{q}", cases, **settings)
    lines = ["from otter.test_files import test_case", "OK_FORMAT = False", f"name = 'q{q}'"]
    lines += [f"{key} = {value}" for key, value in settings.items()]
    for number, (condition, own) in enumerate(zip(conditions, options, strict=True)):
        lines += [
            f"@test_case(**{own})",
            f"def test_{number}(env, a{q}, f{q}, log{q}, draw{q}, noise{q}, support):",
            f"    assert env.get('a{q}') == a{q} and ({condition})",
        ]
    return "\n".join(lines)


def _submission(questions, chance, config):
    cells = [INIT, "import numpy, random\nsupport = open('support.txt').read()"]
    for q in questions:
        draw = "random.Random(rng_seed)" if "seed_variable" in config else "random"
        body = chance.choice(["2 * x", "2 * x", "x * x", "abs(2 * x)"])
        answer = [
            f"log{q} = []",
            f"a{q} = {chance.choice([1, 1, 2])}",
            f"draw{q} = {draw}.random(); noise{q} = float(numpy.random.rand())",
            f"def f{q}(x):\n    if x is None: raise TypeError('no')\n    return {body}",
        ]
        if chance.random() < 0.25:
            answer.insert(chance.randrange(5), chance.choice(["1 / 0", "undefined", "a b"]))
        cells.append(
            cell(
                "\n".join(answer),
                metadata={"otter": {"tests": [f"q{q}"]}} if chance.random() < 0.15 else {},
            )
        )
        for _ in range(chance.choice([0, 1, 1, 2])):
            ignored = chance.choice(
                [{}, {}, {"tags": ["otter_ignore"]}, {"otter": {"ignore": True}}]
            )
            cells += [
                f'grader.check("q{q}")',
                cell(f"a{q} = {chance.choice([1, 2])}\nlog{q} = []", metadata=ignored),
            ]
    cells.append("grader.check_all()\ngrader.export(pdf=False)")
    if chance.random() < 0.15:
        plain = [c if isinstance(c, str) else c["source"] for c in cells[1:-1]]
        return ".py", "\n".join(c for c in plain if "grader" not in c).replace("a b", "").encode()
    data = notebook(*cells)
    return (".zip", zipped({"hw.ipynb": data})) if chance.random() < 0.2 else (".ipynb", data)


def generate(seed, students):
    """Return a bundle, and each student's file by its suffix."""
    chance, questions = random.Random(seed), range(1, 7)
    config = chance.choice([{}, {"seed": 42}, {"seed": 42, "seed_variable": "rng_seed"}])
    config |= chance.choice([{}, {"points_possible": 10}, {"score_threshold": 0.4}])
    tests = {f"q{q}": _test_file(q, chance) for q in questions}
    submissions = [_submission(questions, chance, config) for _ in range(students)]
    return bundle(tests, {"support.txt": "staff"}, **config), submissions
