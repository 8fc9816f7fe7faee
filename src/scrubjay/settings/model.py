"""Each setting, with its default and what is allowed."""

import ipaddress
import re
from typing import Annotated, Literal
from urllib.parse import urlsplit

import re2
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

from scrubjay.settings.rules import BadRule, ToolRule, read_rules

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_DAYS = 36_500
TEST_FILES = (
    "*.{test,spec}.{ts,tsx,mts,js,jsx,mjs}",
    "test_*.py",
    "*_test.{go,py,rb,exs,dart}",
    "*_spec.rb",
    "*{Test,Tests}.{java,kt,cs,php,swift}",
)


def valid_pattern(pattern: str) -> str:
    if re.fullmatch(r"/.+/[gim]{1,3}", pattern):
        raise ValueError("should have no slashes around it. To match any case, begin it with (?i)")
    options = re2.Options()
    options.log_errors = False
    try:
        re2.compile(pattern, options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace")
        raise ValueError(f"should be an RE2 regular expression, with no look-around ({reason})") from error
    return pattern


def valid_address(address: str) -> str:
    return "127.0.0.1" if address == "localhost" else str(ipaddress.ip_address(address))


def valid_model(model: str) -> str:
    if not re.match(r"[\w~/\\@]", model):
        raise ValueError("should be a model's name, or the full path of its folder")
    return model


def valid_url(url: str) -> str:
    if (parts := urlsplit(url)).scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("should be an address such as http://localhost:11434/v1")
    return url


def valid_variable(name: str) -> str:
    if not re.fullmatch(r"(?!sjhub_)[A-Za-z_]\w{0,99}", name):
        raise ValueError("should be the name of an environment variable, and not its value")
    return name


def number(value: object) -> object:
    """`true` would pass for 1."""
    if isinstance(value, bool):
        raise ValueError("should be a whole number")
    return value


def word(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


def provider_name(value: object) -> object:
    name = word(value)
    return None if name is False or name in ("", "none", "null", "off") else name


def unless_blank(value: object) -> object:
    return None if value == "" else value


def tool_names(value: object) -> list[str]:
    """No tool is called "bash, read", so as one name it would silently match nothing."""
    given = [value] if isinstance(value, str) else value
    if not isinstance(given, list | tuple) or not all(isinstance(each, str) for each in given):
        raise ValueError('should be a list of tools, such as ["webfetch"]')
    names = re.findall(r"[^\s,;]+", " ".join(given))
    if not all(re.fullmatch(r"[\w*.:/-]+", name) for name in names):
        raise ValueError('should be a list of tools, such as ["webfetch", "github_*"]')
    return names


def one_or_more(value: object) -> object:
    return [value] if isinstance(value, dict) else value


def globs(value: object) -> object:
    """One text may hold several, but a comma between braces is part of one."""
    return re.findall(r"(?:\{[^{}]*}|[^\s,])+", value) if isinstance(value, str) else value


def profile(value: object) -> str:
    return ",".join(tool_names(value))


Provider = Literal["gemini", "anthropic", "openrouter", "openai", "ollama", "opencode"]
Count = Annotated[int, Field(ge=0), BeforeValidator(number)]
Days = Annotated[int, Field(ge=0, le=MAX_DAYS), BeforeValidator(number)]
Tools = Annotated[tuple[str, ...], BeforeValidator(tool_names)]


class SecretPattern(BaseModel, frozen=True, extra="forbid"):
    name: str
    pattern: Annotated[str, Field(min_length=1), AfterValidator(valid_pattern)]


class Settings(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True)

    worker_port: Annotated[int, Field(ge=0, le=65535), BeforeValidator(number)] = 41777
    worker_bind: Annotated[str, AfterValidator(valid_address)] = "127.0.0.1"
    semantic_search_enabled: bool = True
    embedding_model: Annotated[str, AfterValidator(valid_model)] = DEFAULT_MODEL
    embedding_url: Annotated[str, AfterValidator(valid_url)] | None = None
    retention_days: Days = 365

    ai_provider: Annotated[Provider | None, BeforeValidator(provider_name)] = None
    ai_model: Annotated[Annotated[str, Field(max_length=200)] | None, BeforeValidator(unless_blank)] = None
    ai_base_url: Annotated[Annotated[str, AfterValidator(valid_url)] | None, BeforeValidator(unless_blank)] = None
    ai_compression_timeout_ms: Annotated[int, Field(ge=100, le=3_600_000), BeforeValidator(number)] = 15_000
    ai_compression_max_retries: Count = 3
    ai_daily_token_limit: Count = 500_000

    server_url: Annotated[Annotated[str, AfterValidator(valid_url)] | None, BeforeValidator(unless_blank)] = None
    auth_header_env: Annotated[Annotated[str, AfterValidator(valid_variable)] | None, BeforeValidator(unless_blank)] = (
        None
    )
    server_allow_http: bool = False

    secret_detection_enabled: bool = True
    secret_patterns: Annotated[tuple[SecretPattern, ...], BeforeValidator(one_or_more)] = ()
    autosave_enabled: bool = True
    keyword_save_enabled: bool = True
    tool_capture: Annotated[Literal["full", "metadata", "off"], BeforeValidator(word)] = "full"
    ai_skip_tools: Tools = ()
    retrieval_enabled: bool = True
    injection_mode: Annotated[Literal["auto", "auto-readonly", "manual"], BeforeValidator(word)] = "auto"
    save_mode: Annotated[Literal["auto", "review-queue"], BeforeValidator(word)] = "auto"
    context_token_budget: Count = 2000
    max_context_chars: Count = 4000
    max_injected_items: Count = 6
    recency_window_days: Days = 90

    tool_profile: Annotated[str, BeforeValidator(profile)] = "core"
    sandbox_enabled: bool = False
    verdict_tag: bool = False
    tdd_enabled: bool = True
    test_file_patterns: Annotated[tuple[str, ...], BeforeValidator(globs)] = TEST_FILES
    file_length_warn: Count = 300
    file_length_critical: Count = 500
    tool_redirect_rules: Annotated[tuple[ToolRule | BadRule, ...], BeforeValidator(read_rules)] = ()

    # Limits that other tools have and we have no key for. Only their aliases set them.
    only_tools: Tools | None = Field(default=None, exclude=True)
    max_run_chars: Annotated[int, Field(ge=20), BeforeValidator(number)] | None = Field(default=None, exclude=True)
    max_memories: Count | None = Field(default=None, exclude=True)
    briefing_days: Days = Field(default=0, exclude=True)
    gives_rules: bool = Field(default=True, exclude=True)
    gives_user_scope: bool = Field(default=True, exclude=True)

    @property
    def injects(self) -> bool:
        return self.retrieval_enabled and self.injection_mode != "manual"

    @property
    def tools(self) -> list[str]:
        return tool_names(self.tool_profile)

    @property
    def rule_faults(self) -> list[str]:
        return [rule.fault for rule in self.tool_redirect_rules if isinstance(rule, BadRule)]

    @property
    def approved_only(self) -> bool:
        return self.save_mode == "review-queue"


KEYS = [to_camel(name) for name, field in Settings.model_fields.items() if not field.exclude]
