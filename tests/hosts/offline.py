"""The environment and config that turn off each of OpenCode's outside calls. Standard library only."""

import json
import os
from pathlib import Path

PACKAGES = {1: "opencode-ai", 2: "@opencode/cli"}
SWITCHES = (
    "MODELS_FETCH AUTOUPDATE LSP_DOWNLOAD DEFAULT_PLUGINS EXTERNAL_SKILLS CLAUDE_CODE EMBEDDED_WEB_UI FREE_MODELS"
)
# OpenCode 2 polls local model servers and offers web tools unless these are taken out.
BUILT_INS = (
    "provider.* provider.ollama provider.lmstudio provider.vllm provider.opencode "
    "websearch.* tool.webfetch tool.websearch browser"
)
CACHE_VARIABLES = ("HF_", "KF_", "SSL_CERT", "REQUESTS_CA")


def environment(root: Path) -> dict[str, str]:
    """For a user who lives in this folder. It is built from nothing, so that no key or proxy is inherited."""
    (root / "home").mkdir(exist_ok=True)
    return {
        "PATH": os.pathsep.join([os.defpath, "/usr/local/bin", str(root / "bin")]),
        "HOME": str(root / "home"),
        "LANG": "C.UTF-8",
        "SHELL": "/bin/bash",
        "npm_config_offline": "true",
        **{f"XDG_{name.upper()}_HOME": str(root / name) for name in ("config", "data", "cache", "state")},
        **{f"OPENCODE_DISABLE_{name}": "1" for name in SWITCHES.split()},
        **{name: value for name, value in os.environ.items() if name.startswith(CACHE_VARIABLES)},
    }


def write_config(root: Path, version: int, model_url: str, keeps_tail: bool = False) -> None:
    """Unless `keeps_tail`, a compaction leaves only its summary."""
    options = {"baseURL": f"{model_url}/v1", "apiKey": "none"}
    models = {name: {"tool_call": True, "limit": {"context": 100_000, "output": 4000}} for name in ("m", "other")}
    config = {
        "$schema": "https://opencode.ai/config.json",
        "model": "mock/m",
        "small_model": "mock/m",
        "enabled_providers": ["mock"],
        "autoupdate": False,
        "share": "disabled",
        "lsp": False,
        "formatter": False,
        "provider": {"mock": {"npm": "@ai-sdk/openai-compatible", "options": options, "models": models}},
    }
    if not keeps_tail:
        config["compaction"] = {"tail_turns": 0} if version == 1 else {"keep": {"tokens": 0}}
    if version == 2:
        config["experimental"] = {"todo": True}
        config["plugins"] = [f"-opencode.{name}" for name in BUILT_INS.split()]
    (root / "config/opencode").mkdir(parents=True, exist_ok=True)
    (root / "config/opencode/opencode.jsonc").write_text(json.dumps(config))
