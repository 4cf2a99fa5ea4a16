"""Makes random code repeatable, even where it asks for a generator with no seed."""

import hashlib
import os
import random
import sys
from typing import Any

from autograder.execution.child.imports import patch_on_import, when_imported

_entropy = random.Random(0)
"""Stands in for the system's source of seeds."""
_seed_exactly = random.Random.seed
_latest_seed = 0


def install() -> None:
    patch_on_import("numpy.random.bit_generator", randbits=_entropy.getrandbits)
    when_imported("numpy.random", lambda _: _seed_numpy(_latest_seed))
    when_imported("torch", lambda _: _seed_torch(_latest_seed))
    random.Random.seed = _seed_from_entropy  # type: ignore[method-assign]
    random.seed = random.random.__self__.seed  # type: ignore[attr-defined]
    # Each worker of a pool gets other numbers than its siblings, as it would from the system.
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=_entropy.random, after_in_child=_branch)


def derived(*parts: object) -> int:
    """Return a seed that is unrelated to the others that are made from the same numbers."""
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:4])


def seed_everything(seed: int) -> None:
    global _latest_seed
    _latest_seed = seed
    _entropy.seed(seed)
    seed_as_otter_does(seed)
    _seed_torch(seed)


def states() -> dict[str, Any]:
    """Return the state of each global generator that is in use."""
    found: dict[str, Any] = {"random": random.getstate()}
    if numpy_random := sys.modules.get("numpy.random"):
        found["numpy"] = numpy_random.get_state()
    if torch := sys.modules.get("torch"):
        found["torch"] = torch.get_rng_state().numpy()
    return found


def set_states(given: dict[str, Any]) -> None:
    random.setstate(given["random"])
    if (numpy_random := sys.modules.get("numpy.random")) and "numpy" in given:
        numpy_random.set_state(given["numpy"])
    if (torch := sys.modules.get("torch")) and "torch" in given:
        torch.set_rng_state(torch.from_numpy(given["torch"]))


def seed_as_otter_does(seed: int) -> None:
    random.seed(seed)
    _seed_numpy(seed)


def _seed_numpy(seed: int) -> None:
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(seed % 2**32)


def _seed_torch(seed: int) -> None:
    # Not torch.manual_seed, which walks the stack for each kind of GPU.
    if generator := getattr(sys.modules.get("torch"), "default_generator", None):
        generator.manual_seed(seed)


def _seed_from_entropy(self: random.Random, a: Any = None, version: int = 2) -> None:
    _seed_exactly(self, _entropy.getrandbits(128) if a is None else a, version)


def _branch() -> None:
    _entropy.seed(_entropy.getrandbits(128))
    random.seed()
