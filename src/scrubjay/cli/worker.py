import gc
import os
import shutil

from scrubjay import system
from scrubjay.cli.output import harmless, print_json, warn
from scrubjay.errors import ScrubjayError
from scrubjay.home import Home


def start(arguments: list[str], no_launch: bool) -> None:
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


def status(verbose: bool, as_json: bool) -> None:
    """Show what is stored, how recall and capture are doing, and any problems."""
    from pydantic_core import to_jsonable_python

    from scrubjay.opencode.installed import sites
    from scrubjay.operations.standing import preview_lines, status_lines
    from scrubjay.worker import lifecycle

    home = Home()
    if worker := lifecycle.running(home, lifecycle.SILENT_SECONDS):
        state, found = f"running on port {worker.port}, pid {worker.pid}", worker.call("status", verbose=verbose)
    else:
        from scrubjay.memory import Memory

        state = "not answering; run `scrubjay start`" if lifecycle.holder(home) else "stopped; it starts when needed"
        with Memory.open(home.path) as memory:
            found = to_jsonable_python(memory.status(verbose=verbose))
    if as_json:
        print_json({**found, "home": home.path, "worker": worker and {"pid": worker.pid, "port": worker.port}})
        return
    plugins = [str(site.entry) for site in sites(home)] or ["not installed; run `scrubjay init`"]
    lines = [("Home", str(home.path)), *(("Plugin", each) for each in plugins), ("Worker", state)]
    for label, value in [*lines, *status_lines(found), *preview_lines(found)]:
        print(f"{label:<8} {harmless(value)}")


def start_mcp(profile: str | None) -> None:
    """Serve the tools over MCP, on standard input and output."""
    # The SDK builds hundreds of classes as it loads, and collecting meanwhile would take a fifth of the time.
    gc.disable()
    import asyncio

    from scrubjay.operations.profiles import Profile
    from scrubjay.settings import SettingsFile
    from scrubjay.worker.mcp_stdio import relay

    gc.freeze()
    gc.enable()
    home = Home()
    chosen = (
        Profile.of(SettingsFile(home.settings).load(os.environ).tools) if profile is None else Profile.asked(profile)
    )
    for fault in chosen.faults:
        warn(fault)
    asyncio.run(relay(home, chosen))


def agents_md() -> None:
    """Print a section for AGENTS.md, for agents that have memory through MCP alone."""
    from importlib.resources import files

    print((files("scrubjay.opencode") / "agents.md").read_text("utf-8"), end="")
