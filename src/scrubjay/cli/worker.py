import shutil
from dataclasses import asdict

from scrubjay import system
from scrubjay.cli.output import warn
from scrubjay.errors import ScrubjayError
from scrubjay.home import Home


def start(
    arguments: list[str],
    no_launch: bool,
) -> None:
    """Start the worker, then OpenCode. Plain `opencode` works too."""
    from scrubjay.worker import lifecycle

    if no_launch and arguments:
        raise ScrubjayError(f"{arguments[0]!r} would be passed to opencode, which --no-launch does not start.")
    worker = lifecycle.start(Home())
    for warning in worker.post("/plugin/v1/heartbeat", {})["warnings"]:
        warn(warning)
    if no_launch:
        print(f"The worker is running on port {worker.port}.")
    elif program := shutil.which("opencode"):
        try:
            system.become(program, arguments)
        except OSError as error:
            raise ScrubjayError(f"Cannot run {program}: {error.strerror}. Install OpenCode again.") from error
    else:
        raise ScrubjayError("The worker is running, but `opencode` is not on the PATH. Install it, or use --no-launch.")


def stop() -> None:
    """Stop the worker. An open OpenCode will start it again."""
    from scrubjay.worker import lifecycle

    print("Stopped the worker." if lifecycle.stop(Home()) else "No worker is running.")


def status() -> None:
    """Show what is stored, what is waiting, and any problems."""
    from scrubjay.opencode import plugin_entry
    from scrubjay.worker import lifecycle

    home = Home()
    if worker := lifecycle.running(home, lifecycle.SILENT_SECONDS):
        state, found = f"running on port {worker.port}, pid {worker.pid}", worker.call("status")
    else:
        from scrubjay.memory import Memory

        state = "not answering; run `scrubjay start`" if lifecycle.holder(home) else "stopped; it starts when needed"
        with Memory.open(home.path) as memory:
            found = asdict(memory.status())
    lines = {
        "Home": home.path,
        "Plugin": plugin_entry() if plugin_entry().exists() else "not installed; run `scrubjay init`",
        "Worker": state,
        "Records": f"{found['records']:,}",
        "Pending": f"{found['pending']:,}",
        "Search": "by meaning and keyword" if found["semantic"] else "by keyword only",
    }
    for label, value in [*lines.items(), *(("Problem", problem) for problem in found["problems"])]:
        print(f"{label:<8} {value}")
