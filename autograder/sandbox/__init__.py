"""Confinement of a forked process and all that it starts. Linux only.

`confine.Sandbox` is the entry. It joins four parts: `files` (Landlock), `syscalls` (seccomp),
`gate` (forks and signals, decided one by one) and `usage` (what the whole tree consumes).
"""
