# The exit code of a process that found another to be the worker.
LOCK_TAKEN = 75
