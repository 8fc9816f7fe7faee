"""OpenCode's terminal UI, on a pseudo-terminal."""

import os
import pty
import re
import signal
import subprocess
import termios
import threading
from contextlib import contextmanager, suppress

from hosts.user import wait_for

ESCAPE = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|[\]P_][^\x07\x1b]*(\x07|\x1b\\))")


def letters(text):
    """Only what changes is drawn, and long lines are wrapped in a frame, so nothing else can be relied on."""
    return re.sub(r"[^A-Za-z]", "", ESCAPE.sub("", text))


class Terminal:
    def __init__(self, host, handle):
        self.host, self.handle, self.drawn = host, handle, b""

    def read(self):
        with suppress(OSError):
            while chunk := os.read(self.handle, 65536):
                self.drawn += chunk

    def has_shown(self, text):
        return letters(text) in letters(self.drawn.decode(errors="replace"))

    def ask(self, prompt):
        """Returns the turn's one request."""
        requests = self.host.model.script([])
        os.write(self.handle, f"\x1b[200~{prompt}\x1b[201~".encode())
        wait_for(lambda: self.has_shown(prompt))
        os.write(self.handle, b"\r")
        return wait_for(lambda: requests)[0]


@contextmanager
def terminal(host, folder):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(ours, (50, 160))
    env = {**host.user.env, "PWD": str(folder), "TERM": "xterm-256color"}
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    window = Terminal(host, ours)
    command = [host.program, *host.window_arguments(folder)]
    with subprocess.Popen(command, cwd=folder, env=env, start_new_session=True, **streams) as child:
        os.close(theirs)
        reader = threading.Thread(target=window.read, daemon=True)
        reader.start()
        try:
            wait_for(lambda: window.has_shown("m mock"))
            yield window
        finally:
            os.killpg(child.pid, signal.SIGKILL)
            reader.join(5)
            os.close(ours)
