"""The student's side: the warden, its fork servers, and what each fork runs.

    worker ──control socket──► `warden`: decides held system calls, measures, kills, clears up
       │                           │
       │                       `fork_server`: imports done, and has never seen a submission
       │                           │ forks
       └───────channel──────► student's process (`server`): runs the cells, answers calls

The warden and the fork servers are trusted, and never read a channel. Once a fork has run student
code, nothing in it can be trusted, this package included. All of them may run in another Python
environment than the grader, so they count only on IPython, and on what `boot` borrows.
"""
