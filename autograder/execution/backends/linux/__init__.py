"""Confinement of a forked process and all that it starts. Linux only.

    worker ──control socket──► `warden`: decides held system calls, measures, kills, clears up
       │                           │
       │                       `fork_server`: imports done, and has never seen a submission
       │                           │ forks
       └───────channel──────► student's process (`child.server`): runs the cells, answers calls

The warden and the fork servers are trusted, and never read a channel.

`confine.Sandbox` puts a process in: `files` sets its Landlock rules, and `syscalls` its seccomp
filter. What neither can express is held by the kernel (`seccomp_notify`) until the warden has
decided on it (`gate`), or has done it in the caller's place (`own_files`, `shared_memory` and
`unix_sockets`). `workspace` is the folder that it works in, and `usage` is what it consumes.
"""
