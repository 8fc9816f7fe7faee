"""What Kingfisher misses: tokens that fail its checks, and values that only their context gives away.

These run on Python's backtracking engine, on text that anyone may have written. So every repeat
is bounded or possessive, and nothing can start a match inside a run that it has just failed on.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import re2

# How sure the context is. The value is secret: whatever it is; if it has a token's mix of characters;
# unless it stands for something else; if the name and the syntax say so; if it is no ordinary word.
Check = Literal["always", "token", "literal", "flag", "assigned", "spoken"]


@dataclass(frozen=True)
class Rule:
    """The secret is the group `value`, or else the whole match. A sample has it in ⟦brackets⟧."""

    name: str
    hints: str  # For RE2, in lower case. The pattern runs only on text that this matches.
    pattern: str
    sample: str
    check: Check = "literal"

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.ASCII)


def token(name: str, prefixes: str, body: str, sample: str) -> Rule:
    """A key that its prefix gives away. The sample is its body."""
    choices = prefixes.split("|")
    pattern = rf"{START}(?:{'|'.join(map(re.escape, choices))}){body}"
    return Rule(name, prefixes.lower(), pattern, f"found ⟦{choices[0]}{sample}⟧ here", "token")


def value(bare: str) -> str:
    """A value in quotes, which may themselves be escaped, or else a bare one."""
    quoted = r"(?:(?!(?P=quote))(?:\\.|[^\n]))*+"
    return rf"""(?:[bfru]?(?P<quote>\"{{3}}|\\{{0,7}}["'`]))?(?P<value>(?(quote){quoted}|{bare}))"""


def command(name: str, flag: str) -> str:
    return rf"\b(?:{name})\b(?:[^\n|;&]|(?<=\\)\n){{0,200}}?[ \t](?:{flag})"


# A token may also follow an escaped line break, a percent escape or a colour code.
START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=[\[;]\dm)|(?<=[\[;]\d\dm))"
CLOSE = r"""(?:\\{0,7}["'`])?"""
BARE = r"""(?:[^\s"'`\\,;&]|[,;&](?![\s"'`,;&]|$|[\w -]{1,30}[=:])|\\(?![nrt"'\\\s])|(?<=\w)["'](?=\w))++"""
VALUE = value(BARE)
ARGUMENT = value(rf"(?![-|>]){BARE}")
PASSWORD = r"pass(?:word|wd|phrase|code)?|pwd?|secret"
NAME = (
    rf"(?:{PASSWORD}|token|key|credentials?|auth|pin)"
    r"(?:[_-]?(?:base|b64|base64|value|prod|production|staging|dev|test|live|old|new|confirmation|\d{1,2}))?"
)
KEYWORD = rf"(?P<name>(?i:{NAME}))"
KEY_LINE = r"(?:[ \t\r\n]|\\{1,4}[nr])++(?:\d{1,6}[:\t|→] ?)?[-+>]?"
MIX = "aB3dE9fG2h"

RULES = (
    Rule(
        "private key",
        "private key",
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:(?!-----(?:BEGIN|END) )[\s\S])*+-----END [A-Z0-9 ]{0,50}-----"
        rf"|(?:{KEY_LINE}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,100}})*+"
        rf"(?:(?:{KEY_LINE})?[A-Za-z0-9+/=]{{16,}}+)++(?:{KEY_LINE}[A-Za-z0-9+/=]++(?![^\r\n\\\"]))?)",
        "⟦-----BEGIN RSA PRIVATE " + f"KEY-----\n{MIX * 6}\n-----END RSA PRIVATE KEY-----⟧\ndone",
        "always",
    ),
    Rule(
        "end of a private key",
        "private key",
        r"(?<![A-Za-z0-9+/=])(?P<value>(?:[A-Za-z0-9+/=]{40,80}+\r?\n){1,100}+(?:[A-Za-z0-9+/=]{1,39}+\r?\n)?"
        r"-----END [A-Z0-9 ]{0,30}PRIVATE KEY-----)",
        f"tail: ⟦{MIX * 6}\n{MIX}\n-----END PRIVATE KEY-----⟧",
        "always",
    ),
    Rule(
        "jwt",
        "eyj",
        rf"{START}eyJ[\w-]{{8,2000}}+\.[\w-]{{2,}}+\.[\w-]*+(?:\.[\w-]{{8,}}+){{0,2}}",
        f"got ⟦eyJ{MIX}.eyJ{MIX}.{MIX * 2}⟧.",
        "always",
    ),
    Rule("aws id", "akia|asia", rf"{START}A[KS]IA[A-Z0-9]{{16}}(?![A-Za-z0-9])", "id ⟦AKIA" + "Q7X2" * 4 + "⟧"),
    token("google", "AIza|ya29.|GOCSPX-", r"[\w-]{20,}+(?:\.[\w-]{20,}+)*+", MIX * 3),
    token("github", "ghp_|gho_|ghu_|ghs_|ghr_|github_pat_", r"\w{16,}+", MIX * 4),
    token("scrubjay hub", "sjhub_", r"[\w-]{16,}+", MIX * 4),
    token("gitlab", "glpat-|glrt-|gldt-|glptt-|glcbt-", r"[\w-]{16,}+(?:\.\w{2}\.\w++|\.\w{9}\b)?", MIX * 2),
    token("slack", "xoxb-|xoxp-|xoxa-|xoxr-|xoxs-|xoxe-|xoxc-|xapp-", r"[\w-]{10,}+", "1234-5678-" + MIX),
    token("stripe", "sk_live_|sk_test_|rk_live_|rk_test_|whsec_", r"[A-Za-z0-9]{10,}+", MIX * 2),
    token("openai, anthropic, openrouter", "sk-", r"[\w-]{16,}+", "or-v1-" + "3f" * 32),
    token("model hosts", "hf_|gsk_|xai-|pplx-|r8_|nvapi-", r"[A-Za-z0-9]{20}[\w-]*+", MIX * 3),
    token("package registries", "npm_|pypi-Ag|rubygems_|dckr_pat_", r"[A-Za-z0-9]{12}[\w-]{8,}+", MIX * 4),
    token("sendgrid", "SG.", r"[\w-]{16,40}+\.[\w-]{16,}+", f"{MIX * 2}.{MIX * 4}"),
    token("others", "hvs.|shpat_|dop_v1_|lin_api_|sbp_|ntn_|AGE-SECRET-KEY-", r"[\w-]{24,}+", MIX * 3),
    Rule(
        "azure client secret",
        "q~",
        r"(?<![\w~.-])[\w~.-]{3}\dQ~[\w~.-]{31,34}(?![\w~-])",
        "use ⟦abc8" + f"Q~{MIX * 3}abcd⟧ now",
    ),
    Rule(
        "webhook",
        "hooks.slack|/api/webhooks/",
        r"(?:hooks\.slack\.com/[a-z]{1,12}|discord(?:app)?\.com/api/webhooks)/(?P<value>[\w/-]{20,}+)",
        "https://hooks.slack.com/services/⟦" + f"T01/B02/{MIX * 2}⟧",
    ),
    Rule(
        "password in a url",
        "@",
        # Not a port followed by a path or a query. Otherwise the last @ before the host ends the password.
        r""":(?:\\?/){2}[^\s:/?#"'\[]{0,200}+:(?!\d{1,5}[/?#,])"""
        r"""(?P<value>@?(?:(?!://)[^\s@"`]){1,500}+(?:@[^\s@/?"'`,]{0,100}+(?=@))*+)@""",
        "https://me:⟦p@ss⟧@host/a@b",
    ),
    Rule(
        "token in a url",
        "@",
        r"https?://(?P<value>[\w-]{20,}+)(?::|:x-oauth-basic)?@",
        f"https://⟦{MIX * 2}⟧@host/repo.git",
        "token",
    ),
    Rule(
        "signed url",
        "sig",
        r"[?&;](?i:sig|(?:x-amz-|x-goog-)?signature)=(?P<value>[\w%+/=.~-]{8,}+)",
        f"https://host/blob?sv=1&sig=⟦{MIX}%3D⟧&sp=r",
    ),
    Rule(
        "authorization header",
        "authorization",
        rf"(?i:authorization){CLOSE}\]?[ \t]{{0,9}}[:=,][ \t]{{0,9}}{CLOSE}"
        rf"(?i:bearer|basic|token|bot|api-?key|key|negotiate|ntlm)[ \t]++(?![\"'`]){VALUE}",
        "Authorization: Basic ⟦bWU6cHc=⟧",
        "flag",
    ),
    Rule(
        "bare authorization",
        "authorization|bearer",
        rf"(?i:authorization{CLOSE}[:=][ \t]{{0,9}}{CLOSE}|\bbearer[ \t]++)(?P<value>[\w.~+/=-]{{7,}}[\w=/+])",
        f"send Bearer ⟦{MIX}⟧.",
        "token",
    ),
    Rule(
        "cookie header",
        "cookie",
        rf"(?i:cookie){CLOSE}(?::[ \t]{{0,9}}| ){CLOSE}"
        r"""(?P<value>[\w.-]{1,100}+=(?:"[\w%+/=.-]++"|[^\s;"'`\\]++)"""
        r"""(?:; ?(?!(?i:path|domain|expires|max-age|samesite)=)[\w.-]{1,100}+=[^\s;"'`\\]*+)*+)""",
        "Set-Cookie: ⟦sid=abc123; csrf=xyz⟧; Path=/; HttpOnly",
    ),
    Rule(
        "user and password",
        "curl",
        command("curl", r"-[a-zA-Z]{0,4}[uU][ \t]*+|--(?:proxy-)?user[ =]")
        + r"""(?P<quote>["'])?[^\s:]{0,100}+:(?P<value>(?(quote)(?:(?!(?P=quote))[^\n])++|[^\s"'`]++))""",
        "curl -s -u me:⟦pw⟧ https://host",
    ),
    Rule("mysql", "mysql|mariadb", command(r"mysql\w{0,9}|mariadb", r"-p(?=\S)") + ARGUMENT, "mysql -u me -p⟦pw⟧ shop"),
    Rule("sshpass", "sshpass", rf"sshpass(?: -v)?[ \t]++-p[ \t]*+{ARGUMENT}", "sshpass -p ⟦pw⟧ ssh -p 22 host"),
    Rule(
        "login",
        " login|mongo",
        command("(?:docker|podman|registry|oras|az|oc|cf) login|mongo(?:sh|dump|restore)", r"-p[ \t=]*+") + ARGUMENT,
        "docker login -u me -p ⟦pw⟧ host",
    ),
    Rule("redis", "redis-cli", command("redis-cli", r"-a[ \t]++") + ARGUMENT, "redis-cli -h host -a ⟦pw⟧ ping"),
    Rule("openssl", "pass:", rf"-pass(?:in|out|word)? pass:{ARGUMENT}", "openssl rsa -passin pass:⟦pw⟧ -in a.pem"),
    Rule(
        "flag",
        "-pass|-pw|-secret|-token|-api|-key|-auth|-storepass",
        r"(?<![\w-])--?(?!no-|ask-|prompt-|with-|show-|use-|skip-|reset-)(?:[a-z]{1,20}+-){0,3}"
        r"(?:pass(?:word|wd|phrase)|(?<=--)pass|(?:store|key)pass|pwd?|secret|(?:auth)?token"
        r"|(?:api|access|secret|private|license|account|auth|encryption)-?key)"
        rf"""(?:=|[ \t]++|["'], ?(?=["'][^-])){ARGUMENT}""",
        "deploy --passphrase ⟦hunter2-fake⟧ --token-file path",
        "flag",
    ),
    Rule(
        "sql",
        "identified |password '",
        r"(?:(?i:identified (?:with \w{1,40} )?by|(?:with|encrypted|login) password)|\bPASSWORD) (?=')" + VALUE,
        "CREATE USER me IDENTIFIED BY '⟦pw⟧';",
    ),
    Rule(
        "assignment",
        rf"""{NAME}[\\"'`\]* \t?]*[:=：]""",
        rf"{KEYWORD}{CLOSE}(?:\]|\*\*)?(?:: ?(?:str|[Ss]tring|&str)(?= ?=))?"
        rf"(?P<operator>[ \t]{{0,40}}+(?::=|=>|\?=|=(?!=)|:(?!:)|：)(?:\*\*(?= ))?[ \t]{{0,40}}+){VALUE}",
        "export DB_PASSWORD=⟦pw⟧ && run",
        "assigned",
    ),
    Rule(
        "name and value",
        rf"{NAME}\W+value",
        rf"""{KEYWORD}{CLOSE}(?P<operator>,?\s{{1,40}}+{CLOSE}(?i:value){CLOSE}[:=] ?){VALUE}""",
        "- name: DB_PASSWORD\n  value: ⟦hunter2⟧",
        "assigned",
    ),
    Rule(
        "default or header argument",
        r"""(?:env|eader)[\w.]*\(["']""",
        rf"""(?:[Ee]nv|environ\.\w{{1,10}}|[Hh]eader|[Hh]eaders?\.\w{{1,6}})\(["'][\w-]{{0,60}}?{KEYWORD}["']"""
        rf"""(?P<operator>, ?)(?=["']){VALUE}""",
        'os.getenv("DB_PASSWORD", "⟦hunter2⟧")',
        "assigned",
    ),
    Rule(
        "xml",
        "</",
        rf"{KEYWORD}(?P<operator>(?P<quote>>))(?P<value>[^<>\n]++)</",
        "<user>me</user><password>⟦pw⟧</password>",
        "assigned",
    ),
    Rule(
        "prose",
        rf"{NAME}[: \t]",
        rf"{KEYWORD}(?P<operator>(?: (?:for|of|on|to)(?: [\w.@/-]{{1,40}}){{1,4}}?(?= is| was|:))?"
        r"(?:(?: (?:is|was|to|be|now|still|set|changed|will|should|just)){1,3}:?|:)?[ \t]{1,20}+)" + VALUE,
        "the password is ⟦hunter2!⟧, I think",
        "spoken",
    ),
)

ENV_LINE = re.compile(
    # Whatever grep, cat or diff put before the name is let through; a sentence in a comment is not.
    r"^(?![ \t]*+#[ \t]*+(?!export )\w++ \w++ \w)[^=\n]*+=[ \t]*+(?P<quote>[\"'`])?"
    r"(?P<value>(?(quote)(?:\\[\s\S]|(?!(?P=quote)(?![^\s,;]))[\s\S])*+|(?:\S|[ \t]++(?![#\r\n]|\Z))*+))",
    re.MULTILINE,
)


def hint_set() -> Any:
    hints = re2.Set.SearchSet()
    for rule in RULES:
        hints.Add(rule.hints)
    hints.Compile()
    return hints


HINTS = hint_set()


def rules_for(text: str) -> list[Rule]:
    """One pass over the text, however many rules there are."""
    return [RULES[index] for index in HINTS.Match(text.lower()) or ()]
