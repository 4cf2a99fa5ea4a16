"""Runs the command in its arguments as if the kernel had no Landlock."""

import errno
import os
import sys

import pyseccomp as seccomp

rules = seccomp.SyscallFilter(seccomp.ALLOW)
rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
rules.load()
os.execvp(sys.argv[1], sys.argv[1:])
