"""A real OpenCode, with every outside call off, against the scripted model."""

import base64
import http.client
import json
import os
import signal
import socket
import subprocess
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest

from hosts import offline
from hosts.model import use
from hosts.user import NODE_MODULES, SECONDS, wait_for

PASSWORD = "for-tests"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class OpenCode:
    def __init__(self, user, model, keeps_tail=False):
        self.user, self.model, self.port = user, model, free_port()
        default = NODE_MODULES / offline.PACKAGES[self.version] / "bin/opencode.exe"
        self.program = Path(os.environ.get(f"OPENCODE{self.version}_BIN", default))
        if not self.program.is_file():
            pytest.fail(f"OpenCode {self.version} is not at {self.program}. Run `python3 scripts/check.py`.")
        offline.write_config(user.root, self.version, model.url, keeps_tail)
        # OpenCode 2's service would otherwise take its one fixed port, where the developer's own may be.
        (user.config / "service.json").write_text(json.dumps({"port": self.port, "password": PASSWORD}))

    @contextmanager
    def process(self, folder, arguments, env):
        env = {**self.user.env, "PWD": str(folder), **env}
        command = [self.program, *arguments]
        with subprocess.Popen(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, start_new_session=True) as child:
            try:
                yield child
            finally:
                if child.poll() is None:
                    os.killpg(child.pid, signal.SIGKILL)

    def command(self, folder, *arguments, env=None):
        with self.process(folder, arguments, env or {}) as child:
            assert child.wait(SECONDS) == 0

    def run(self, folder, prompt, *steps, flags=(), env=None):
        """One turn in a process of its own. Returns the agent's requests."""
        requests = self.model.script(steps)
        self.command(folder, "run", *self.run_flags, *flags, prompt, env=env)
        return requests

    @contextmanager
    def serving(self, env=None):
        with self.process(self.user.root, ["serve", *self.serve_flags], env or {}):
            wait_for(self.is_up)
            yield self

    def is_up(self):
        with suppress(OSError, AssertionError):
            # A request that comes too early may never be answered.
            return self.call("GET", self.health, seconds=2)

    def call(self, method, path, body=None, headers=None, seconds=SECONDS):
        login = base64.b64encode(f"opencode:{PASSWORD}".encode()).decode()
        headers = {"content-type": "application/json", "authorization": f"Basic {login}", **(headers or {})}
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=seconds)) as connection:
            connection.request(method, path, None if body is None else json.dumps(body), headers)
            response = connection.getresponse()
            text = response.read()
        assert response.status < 300, text
        return json.loads(text or "null")

    def shell(self, command):
        return use(self.shell_tool, command=command)


class OpenCode1(OpenCode):
    version, health = 1, "/global/health"
    shell_tool, run_flags = "bash", ()

    @property
    def serve_flags(self):
        return "--port", str(self.port)

    def window_arguments(self, folder):
        return "attach", f"http://127.0.0.1:{self.port}", "--dir", folder

    def session(self, folder):
        return Session1(self, folder, self.call("POST", "/session", {}, {"x-opencode-directory": str(folder)})["id"])

    def write(self, path, content):
        return use("write", filePath=path, content=content)

    def read(self, path):
        return use("read", filePath=path)

    def edit(self, path, old, new):
        return use("edit", filePath=path, oldString=old, newString=new)

    def skill(self, name):
        return use("skill", name=name)

    def delegate(self, prompt, agent="general"):
        return use("task", subagent_type=agent, description="Look into it", prompt=prompt)


class OpenCode2(OpenCode):
    version, health = 2, "/api/info"
    shell_tool, run_flags, serve_flags = "shell", ("--standalone", "--auto"), ("--service",)

    def window_arguments(self, _):
        return ()

    def session(self, folder):
        created = self.call("POST", "/api/session", {"location": {"directory": str(folder)}})
        return Session2(self, folder, created["data"]["id"])

    def write(self, path, content):
        return use("write", path=path, content=content)

    def read(self, path):
        return use("read", path=path)

    def edit(self, path, old, new):
        return use("edit", path=path, oldString=old, newString=new)

    def skill(self, name):
        return use("skill", id=name)

    def delegate(self, prompt, agent="general"):
        return use("subagent", agent=agent, description="Look into it", prompt=prompt)


class Session:
    """On a running server. `requests` are all that its agents have sent."""

    def __init__(self, host, folder, id):
        self.host, self.folder, self.id = host, folder, id
        self.requests, self.last_prompt = [], None

    def ask(self, prompt, *steps):
        """Returns the turn's requests, once it has been captured."""
        requests = self.ask_only(prompt, *steps)
        self.host.user.settle()
        return requests

    def command(self, name, arguments=""):
        """One of ours. Returns what the user is shown."""
        self.host.model.script([])
        self.slash(name, arguments)
        return self.answers()[-1]

    def ask_only(self, prompt, *steps):
        requests = self.host.model.script(steps)
        self.prompt(prompt)
        self.requests += requests
        assert requests
        assert not self.host.model.steps
        return requests


class Session1(Session):
    def post(self, action, **body):
        headers = {"x-opencode-directory": str(self.folder)}
        return self.host.call("POST", f"/session/{self.id}/{action}", body, headers)

    def prompt(self, text):
        self.last_prompt = self.post("message", parts=[{"type": "text", "text": text}])["info"]["parentID"]

    def slash(self, name, arguments):
        self.post("command", command=name, arguments=arguments)

    def answers(self):
        messages = self.host.call(
            "GET", f"/session/{self.id}/message", None, {"x-opencode-directory": str(self.folder)}
        )
        return [part["text"] for message in messages for part in message["parts"] if part.get("ignored")]

    def plan(self, prompt, *steps):
        requests = self.host.model.script(steps)
        self.post("message", agent="plan", parts=[{"type": "text", "text": prompt}])
        return requests

    def compact(self):
        self.post("summarize", providerID="mock", modelID="m")

    def undo(self):
        self.post("revert", messageID=self.last_prompt)

    def redo(self):
        self.post("unrevert")

    def fork(self):
        return Session1(self.host, self.folder, self.post("fork")["id"])


class Session2(Session):
    def post(self, action, **body):
        reply = self.host.call("POST", f"/api/session/{self.id}/{action}", body)
        self.host.call("POST", f"/api/experimental/session/{self.id}/wait")
        return reply

    def prompt(self, text):
        self.last_prompt = self.post("prompt", text=text)["data"]["id"]

    def slash(self, name, arguments):
        self.post("command", name=name, text=arguments)

    def answers(self):
        return [
            each["payload"]["description"] for each in self.host.call("GET", f"/api/session/{self.id}/inbox")["data"]
        ]

    def plan(self, prompt, *steps):
        self.post("agent", agent="plan")
        requests = self.ask_only(prompt, *steps)
        self.post("agent", agent="build")
        return requests

    def compact(self):
        self.post("compact")

    def undo(self):
        self.post("revert/stage", messageID=self.last_prompt)

    def redo(self):
        self.host.call("DELETE", f"/api/session/{self.id}/revert")

    def fork(self):
        return Session2(self.host, self.folder, self.post("fork")["data"]["id"])
