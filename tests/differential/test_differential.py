"""Cells leave the same behind when they are graded as they do in a real ipykernel."""

import re

import pytest

from autograder.execution.child.shell import INSTALLER_MAGICS, NEED_A_SCREEN
from tests.differential import cases, docstrings
from tests.differential.compare import compare
from tests.differential.kernel import in_fresh_kernel
from tests.helpers.course import ROOT

SAMPLE = 25
OVERRIDDEN = {*INSTALLER_MAGICS, *NEED_A_SCREEN}
NEED_OTHER_PROGRAMS_OR_HOSTS = {"pastebin", "pypy", "python2", "ruby"}


@pytest.mark.slow
def test_magics_the_language_and_processes_behave_as_in_jupyter():
    _, comparison = cases.compare_written()
    assert (comparison.differences, comparison.unfinished) == ({}, [])


@pytest.mark.slow
def test_pytorch_and_seaborn_behave_as_in_jupyter():
    _, comparison = cases.compare_optional()
    assert (comparison.differences, comparison.unfinished) == ({}, [])


@pytest.mark.slow
@pytest.mark.parametrize("library", docstrings.LIBRARIES)
def test_a_sample_of_docstring_examples_behaves_as_in_jupyter(library):
    tried, comparison = cases.compare_docstrings(library, SAMPLE)
    assert cases.unnamed(tried, comparison) == {}
    assert len(comparison.same) > len(tried) / 2


def test_the_comparison_notices_a_difference():
    found = compare({"goes_on": ["1 / 0\nx = print('a')"]}).differences["goes_on"]
    assert found == {"name x": (None, "NoneType None"), "printed": ("", "a\n")}


def test_every_built_in_magic_has_a_case():
    lists = "print(*(m for kind in get_ipython().magics_manager.lsmagic().values() for m in kind))"
    known = set(in_fresh_kernel([lists])["printed"].split())
    text = "\n".join(cell for cells in cases.WRITTEN.values() for cell in cells)
    assert (
        known - set(re.findall(r"%(\w+|!)", text)) - OVERRIDDEN - NEED_OTHER_PROGRAMS_OR_HOSTS
        == set()
    )


@pytest.mark.parametrize("heading", cases.NAMED)
def test_the_docs_name_each_difference_that_is_allowed(heading):
    assert f"\n| {heading} |" in (ROOT / "docs/jupyter.md").read_text()
