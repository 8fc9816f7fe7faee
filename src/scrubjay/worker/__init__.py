# The exit code of a process that found another to be the worker.
LOCK_TAKEN = 75
# Set by the plugin to a file of its own, which is gone once it has been uninstalled.
STARTED_BY = "SCRUBJAY_STARTED_BY"
