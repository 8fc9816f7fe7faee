"""`toolRedirectRules`. Each is read by itself, so that a slip in one does not lift the others."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AliasChoices, BaseModel, Field, ValidationError

from scrubjay.settings.explanation import explain
from scrubjay.settings.syntax import is_remark

Text = Annotated[str, Field(min_length=1, max_length=2000)]
ESCAPE_OR_CLASS = re.compile(r"\\[^AZz]|\[(?:\\.|[^]\\])*]")
GROUP = re.compile(r"\(\?(?:<[=!]|<\w+>)")
# JavaScript lacks these, or reads them as plain letters.
NOT_IN_JAVASCRIPT = re.compile(r"\(\?[P>#(]|\(\?[a-zA-Z]+\)|[*+?]\+|\\[AZz]")


def valid_match(pattern: str) -> str:
    """The plugin matches in JavaScript, and has the last word. Here only what both languages share is checked."""
    if re.fullmatch(r"/.+/[gim]{1,3}", pattern):
        raise ValueError("should have no slashes around it. To match any case, begin it with (?i)")
    skeleton = GROUP.sub("(", ESCAPE_OR_CLASS.sub("x", pattern.removeprefix("(?i)")))
    if found := NOT_IN_JAVASCRIPT.search(skeleton):
        raise ValueError(f"should be a JavaScript regular expression, which has no {found[0]}")
    try:
        re.compile(skeleton)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"should be a regular expression ({getattr(error, 'msg', error)})") from error
    return pattern


class ToolRule(BaseModel, frozen=True, extra="forbid"):
    name: Text | None = None
    tool: Annotated[str, Field(pattern=r"^[\w*.:/-]+$")]
    match: Annotated[Text, AfterValidator(valid_match)] | None = Field(
        None, validation_alias=AliasChoices("match", "pattern")
    )
    to: Text | None = Field(None, validation_alias=AliasChoices("to", "redirectTo"))
    message: Text | None = Field(None, validation_alias=AliasChoices("message", "reason"))
    action: Literal["deny", "redirect"] | None = Field(None, exclude=True)
    """Others' rules have it. `to` says as much."""


class BadRule(BaseModel, frozen=True):
    fault: str


def read_rules(given: object) -> list[ToolRule | BadRule]:
    rules = given if isinstance(given, list | tuple) else [given]
    return [read_rule(number, rule) for number, rule in enumerate(rules, 1)]


def read_rule(number: int, given: Any) -> ToolRule | BadRule:
    named = (given.get("name") or given.get("tool")) if isinstance(given, dict) else None
    label = f"rule {number}" + (f" ({str(named)[:60]})" if named else "")
    if isinstance(given, dict):
        given = {key: value for key, value in given.items() if value != "" and not is_remark(key)}
    try:
        rule = ToolRule.model_validate(given)
    except ValidationError as error:
        return BadRule(fault=f"toolRedirectRules: {label} is ignored. {explain(error)}. The other rules hold.")
    return rule.model_copy(update={"name": label})
