"""Which files student code may touch, enforced by Landlock."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from py_landlock import AccessFs, Scope, landlock_sys
from py_landlock.abi import ABIVersion, get_supported_fs, get_supported_scope

from autograder.execution.backends.linux.syscalls import forbid_new_privileges

SYSTEM_PATHS = """
    /bin /lib /lib32 /lib64 /sbin /usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/sbin /usr/share
    /usr/include /usr/local/bin /usr/local/lib /usr/local/share/fonts /nix/store
    /etc/alternatives /etc/fonts /etc/group /etc/ld.so.cache /etc/localtime /etc/mime.types
    /etc/nsswitch.conf /etc/os-release /etc/passwd /etc/ssl/certs /etc/ssl/openssl.cnf
    /etc/protocols /etc/services /etc/timezone
    /proc/cpuinfo /proc/filesystems /proc/loadavg /proc/meminfo /proc/stat /proc/uptime
    /proc/version /proc/vmstat /sys/devices/system/cpu /sys/devices/system/node /sys/fs/cgroup
    /dev/random /dev/urandom /dev/zero
"""
UNIX_SOCKET_ABI = 9
_RESOLVE_UNIX = 1 << 16
_READ_FILE = AccessFs.READ_FILE | AccessFs.EXECUTE
_NEWEST_KNOWN_ABI = 7


class FileRules:
    """Everything is denied but reading the given paths, and using one workspace."""

    def __init__(self, abi: int, readable: Iterable[Path], secret: Iterable[Path]) -> None:
        known = ABIVersion(min(abi, _NEWEST_KNOWN_ABI))
        self._files = int(get_supported_fs(known))
        self._handled = self._files | (_RESOLVE_UNIX if abi >= UNIX_SOCKET_ABI else 0)
        self._scopes: Scope = get_supported_scope(known)
        hidden = {path.resolve() for path in secret}
        roots = {path.resolve() for path in [*readable, *map(Path, SYSTEM_PATHS.split())]}
        self._rules = [
            _rule(path, _READ_FILE | AccessFs.READ_DIR if path.is_dir() else _READ_FILE)
            for root in roots
            if root.exists()
            for path in _around(root, hidden)
        ]
        self._rules.append(_rule(Path(os.devnull), AccessFs.READ_FILE | AccessFs.WRITE_FILE))

    def ruleset(self, *own_folders: str) -> int:
        attributes = landlock_sys.RulesetAttr(self._handled, 0, self._scopes)
        ruleset = landlock_sys.create_ruleset(attributes)
        access = self._files & ~int(AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK)
        own = [_rule(Path(folder), access) for folder in own_folders]
        for rule in [*self._rules, *own]:
            landlock_sys.add_rule(ruleset, rule)
        for rule in own:
            os.close(rule.parent_fd)
        return ruleset


def enforce(ruleset: int) -> None:
    """Confine the calling thread, and whatever it starts."""
    forbid_new_privileges()
    landlock_sys.restrict_self(landlock_sys.RulesetFd(ruleset), None)


def _rule(path: Path, access: int) -> landlock_sys.PathBeneathAttr:
    return landlock_sys.PathBeneathAttr(access, os.open(path, os.O_PATH))


def _around(path: Path, hidden: set[Path]) -> Iterator[Path]:
    """Cover `path` without the secrets inside it. Landlock can only allow, not deny."""
    if path in hidden or path.is_symlink():
        return
    if any(secret.is_relative_to(path) for secret in hidden):
        for child in path.iterdir():
            yield from _around(child, hidden)
    else:
        yield path
