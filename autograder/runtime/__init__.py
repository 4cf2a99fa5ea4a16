"""The student's side: the warm parent, and what each of its forks runs.

    worker ──control socket──► warm parent (`warden`): imports done, holds no secret
       │                           │ forks, confines, measures, kills
       └───────channel──────► student's process (`server`): runs the cells, answers calls

The warm parent is trusted, and never reads a channel. Once a fork has run student code, nothing
in it can be trusted, this package included. It may run in another Python environment than the
grader, so it counts only on IPython, and on what `boot` borrows.
"""
