"""OpenCode's terminal UI, on a pseudo-terminal."""

import os
import pty
import re
import signal
import subprocess
import termios
import threading
from contextlib import contextmanager, suppress

import pyte

from hosts.user import wait_for

ROWS, COLUMNS = 50, 160
QUESTIONS = re.compile(rb"\x1b(?:\[[?>=<][0-9;]*\$?[a-gi-km-z]|[P_][^\x1b]*\x1b\\)")


def letters(text):
    """Long lines are wrapped in a frame, so nothing else can be relied on."""
    return re.sub(r"[^A-Za-z0-9]", "", text)


class Terminal:
    def __init__(self, host, handle):
        self.host, self.handle = host, handle
        self.screen, self.lock = pyte.Screen(COLUMNS, ROWS), threading.Lock()

    def read(self):
        stream = pyte.ByteStream(self.screen)
        with suppress(OSError):
            while chunk := os.read(self.handle, 65536):
                with self.lock:
                    # The emulator does not know the UI's questions to the terminal, and would stop at them.
                    stream.feed(QUESTIONS.sub(b"", chunk))

    def shows(self, text):
        with self.lock:
            return letters(text) in letters("".join(self.screen.display))

    def enter(self, text):
        os.write(self.handle, f"\x1b[200~{text}\x1b[201~".encode())
        wait_for(lambda: self.shows(text))
        os.write(self.handle, b"\r")

    def ask(self, prompt, *steps):
        """Returns the turn's first request."""
        requests = self.host.model.script(steps)
        self.enter(prompt)
        return wait_for(lambda: requests)[0]


@contextmanager
def terminal(host, folder):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(ours, (ROWS, COLUMNS))
    env = {**host.user.env, "PWD": str(folder), "TERM": "xterm-256color"}
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    window = Terminal(host, ours)
    command = [host.program, *host.window_arguments(folder)]
    with subprocess.Popen(command, cwd=folder, env=env, start_new_session=True, **streams) as child:
        os.close(theirs)
        reader = threading.Thread(target=window.read, daemon=True)
        reader.start()
        try:
            wait_for(lambda: window.shows("m mock"))
            yield window
        finally:
            os.killpg(child.pid, signal.SIGKILL)
            reader.join(5)
            os.close(ours)
