"""Find the secrets in a text, and leave the words around them."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any

import re2

from scrubjay.privacy.private import is_common, merge
from scrubjay.privacy.rules import ENV_LINE, PASSWORD, Check, Rule, rules_for
from scrubjay.scanner import scanner

Span = tuple[int, int]

REDACTED = "[REDACTED]"
BLANKS = re.compile(f"(?:{re.escape(REDACTED)})+")
# A harmless value may hold another assignment, so this much of it is read again. All of it would be quadratic.
REREAD = 200
MAX_TOKENS = 200
# Kingfisher rules that take the user name along; ours take just the password.
TOO_WIDE = {"betterleaks.curl-auth-user"}

SWITCH = r"true|false|yes|no|on|off|null|none|nil|undefined"
HARMLESS_SETTING = re.compile(rf"(?i:{SWITCH})|-?\d{{1,5}}(?:\.\d{{1,3}})?|")
PLACEHOLDER = re.compile(
    rf"(?i:{SWITCH}|x{{3,}}|todo|tbd|n/a|redacted|(?:your|insert)[-_ ][a-z_ -]+)|[\W_]*"
    r"|\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|[a-z]+[A-Z][A-Za-z]*|\d|env:\w+):?|%[A-Z_]+%|(?:%[sv]\W?)+|%\(\w+\)s?"
    r"|\{[a-z_.\[(]*|\{(?:[A-Z_]+|\d|[a-z_]+(?:[.\[(!:}].*)?)\}|\{\d\}.*"
    # What follows the closing quote of a label, as in print("Token: " + token).
    r"|(?: ?[+,%] |\)[\s;:.]).*"
    r"|(?:\$[{(]|\{\{|#\{|<%|\[REDACTED).*|<[A-Za-z_ -]+>?|[\w-]{0,12}(?:\.\.\.|…|\*{3,})|[~^]?\d+\.\d+\.\d+"
)
LOCATION = re.compile(r"(?:~|\.{1,2})/\S*|/[a-z0-9_.-]+/[\w./-]*|/Users/\S+|[A-Z]:\\.*|[a-z]+://.*")
FILE_NAME = re.compile(r"[\w/.-]+\.(?:pem|key|json|txt|ya?ml|env|py|[jt]sx?|go|rs|md)(?::\d+)*")
EXPRESSION = re.compile(
    r"[!&*@$(\[{]*[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*!?[(\[<](?:[A-Za-z_)\]({\[*:].*|-?\d+[)\]:].*)?"
    r"|[A-Za-z_.]+\)[.\[].*"
    r"|[!&*@$]?[A-Za-z_]+(?:(?:\??\.|::|->)[A-Za-z_]+\d?(?:_\w+)?)+!?|[&*(\[{:]+[A-Za-z_.]*:?"
)
TYPE = re.compile(
    r"(?i:str|string|bytes|int|bool|boolean|number|any|text|object|unknown|char|required|optional|hidden)\??"
    r"|(?:[A-Z][a-z]+)*(?:Str|String|Type|Field|Token|Key|Bytes)\??"
)
# In NAME=value, which is seldom code, only these pass for it.
LOOKUP = re.compile(r"^(?:os|process|import|self|settings|config|env|args|secrets|var)[.\[(]|[(\[]$|\w\([\w.]*\)$")
VARIABLE_NAME = re.compile(r"(?:[A-Z0-9]+_)+(?:KEY|TOKEN|SECRET|PASSWORD|PASS)")
HASH_OR_ID = re.compile(r"(?i:(?:sha\d+[-:].*)|[0-9a-f]{7,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")
TERM = re.compile(
    r"(?i:\b(?:base|sha|md|utf|aes|rsa|[her]s|ed|argon|pbkdf|oauth|pkcs|[uif]|u?int|v|x)-?\d{1,5}(?:id)?\b)"
)
NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
NAME_START = re.compile(r"[\w.-]*\Z", re.ASCII)

# These read a name as lower-case words joined by "_".
PASSWORD_NAME = re.compile(
    rf"password|passwd|passphrase|secret|(?:^|_|pg|db|ssh|store)(?:{PASSWORD})(?:_|$)"
    r"|(?:api|access|private|master|account|signing|encryption|license|auth|app|subscription)_?key"
    r"|(?:api|access|auth|refresh|session|bearer|bot|private)_?token"
)
TOKEN_NAME = re.compile(r"token|credential|(?:^|_)(?:auth|pin|key|pass)(?:_|$)")
HARMLESS_NAME = re.compile(
    r"(?:^|_)(?:public|pub|primary|foreign|cache|sort|partition|idempotency|routing|object|host|page|next|continuation"
    r"|max|min|num|per|eos|bos|pad|unk|gpg)_(?:key|token)$|(?:^|_)(?:first|second|last|one|single|multi|tests?)_pass$"
)


def find_secrets(
    text: str, *, patterns: Sequence[str] = (), builtin: bool = True, env_file: bool = False, screened: bool = False
) -> list[Span]:
    """The spans of the secret values, in order and without overlaps.

    `patterns` are RE2 expressions, and apply even without the `builtin` detection.
    With `env_file`, every value of a NAME=value line is secret, bar switches and small numbers.
    `screened` says that the text has passed `screen`.
    """
    spans = [match.span() for pattern in patterns for match in _compile(pattern).finditer(text)] if patterns else []
    if builtin:
        spans += [] if screened else _scanner_spans(text)
        for rule in rules_for(text):
            spans += rule_spans(rule, text)
    if env_file:
        spans += (line.span("value") for line in ENV_LINE.finditer(text) if not _is_harmless(line["value"]))
    if not spans:
        return []
    # A pattern that matches inside an earlier blank must not nest a new one in it.
    blanks = {match.span() for match in BLANKS.finditer(text)}
    return [span for span in merge([*spans, *blanks]) if span not in blanks]


def screen(texts: Sequence[str]) -> set[str]:
    """Those in which Kingfisher finds nothing. A call to it costs as much as scanning twenty short texts does."""
    starts = list(accumulate((len(text) + 2 for text in texts), initial=0))
    suspect: set[str] = set()
    for start, end in _scanner_spans("\n\n".join(texts)):
        suspect.update(texts[bisect_right(starts, start) - 1 : bisect_right(starts, end)])
    return set(texts) - suspect


def tokens_in(text: str) -> list[str]:
    """The parts that are not words or names."""
    parts = dict.fromkeys(re.split(r"""[\s:=,"']+""", text))
    return [part for part in parts if len(part) >= 8 and "/" not in part[:2] and _is_token(part)][:MAX_TOKENS]


def blank(text: str, spans: list[Span]) -> str:
    if not spans:
        return text
    kept, position = [], 0
    for start, end in merge(spans):
        kept.append(text[position:start])
        position = end
    return REDACTED.join([*kept, text[position:]])


def rule_spans(rule: Rule, text: str) -> Iterator[Span]:
    position = 0
    while match := rule.regex.search(text, position):
        value = _value(match)
        if value and CHECKS[rule.check](value, match):
            start = match.start("value" if "value" in rule.regex.groupindex else 0)
            yield start, start + len(value)
            position = match.end()
        else:
            position = max(match.start() + 1, match.end() - REREAD)


@lru_cache(maxsize=256)
def _compile(pattern: str) -> Any:
    return re2.compile(pattern)


def _scanner_spans(text: str) -> list[Span]:
    data = text.encode()
    found = merge(
        [
            (finding.location["start_offset"], finding.location["end_offset"])
            for finding in scanner().scan(data)
            if finding.visible and finding.rule_id not in TOO_WIDE and _is_literal(finding.secret)
        ]
    )
    spans, byte, char = [], 0, 0
    for start, end in found:
        first = char + _count_characters(data[byte:start])
        byte, char = end, first + _count_characters(data[start:end])
        spans.append((first, char))
    return spans


def _count_characters(data: bytes) -> int:
    # Counts first bytes, as an offset may fall inside a character.
    return len(data.translate(None, bytes(range(0x80, 0xC0))))


def _is_harmless(setting: str) -> bool:
    return bool(HARMLESS_SETTING.fullmatch(setting))


def _value(match: re.Match[str]) -> str:
    """What a rule matched, less the punctuation of the sentence or the code around it."""
    groups = match.groupdict()
    value = groups.get("value") or ("" if "value" in groups else match[0])
    if groups.get("quote") or "quote" not in groups:
        return value
    unopened = "".join(closer for opener, closer in ("()", "[]", "{}", "<>") if opener not in value)
    return value if value.endswith("...") else value.rstrip(".,:" + unopened)


def _name(match: re.Match[str]) -> str:
    before = NAME_START.search(match.string[max(match.start("name") - 30, 0) : match.start("name")])
    return (before[0] if before else "").rpartition(".")[2] + match["name"]


def _snake_case(name: str) -> str:
    return "_".join(NAME_PART.findall(name)).lower()


def _is_literal(value: str) -> bool:
    return not (PLACEHOLDER.fullmatch(value) or LOCATION.fullmatch(value) or VARIABLE_NAME.fullmatch(value))


def _is_wordlike(value: str) -> bool:
    """Words, names and terms such as `base64-encoded`, as against `hunter2` and `p@ss`."""
    pieces = re.split(r"[-_/.'’ ]", TERM.sub("", value).strip("*_()").rstrip("!?"))
    return all(re.fullmatch(r"\d{0,3}|[^\W\d]+", piece) and not _is_jumbled(piece) for piece in pieces)


def _is_jumbled(letters: str) -> bool:
    parts = NAME_PART.findall(letters)
    return len(parts) > 3 and len(letters) / len(parts) < 3.3


def _is_token(value: str) -> bool:
    longest = max(re.split(r"[\W_]", value), key=len)
    return _is_literal(value) and (not _is_wordlike(value) or (len(longest) >= 20 and bool(longest.strip("xX"))))


def _is_random(value: str) -> bool:
    runs = re.findall(r"[A-Za-z0-9+]{12,}", value)
    return " " not in value and any(_is_jumbled(run) for run in runs)


def _is_code(value: str) -> bool:
    generated = re.search(r".[#%^@]", value) or (_is_jumbled(value) and re.search(r"\d.*[A-Z]|[A-Z].*\d", value[:100]))
    return bool(TYPE.fullmatch(value) or EXPRESSION.fullmatch(value)) and not generated


def _is_flag_value(value: str, match: re.Match[str]) -> bool:
    """Not prose or help text about the flag: `the --token option`, `--password PASSWORD`."""
    if match.groupdict().get("quote") or match.string[match.start("value") - 1] == "=":
        return _is_literal(value)
    names = value.isupper() and all(map(is_common, value.split("_")))
    return _is_literal(value) and not (names or is_common(value) or value.startswith(("id=", "(", "[")))


def _is_assigned(value: str, match: re.Match[str]) -> bool:
    name = _name(match)
    words = _snake_case(name).rstrip("_0123456789")
    if HARMLESS_NAME.search(words) or not _is_literal(value) or FILE_NAME.fullmatch(value):
        return False
    exported = name.isupper() and match["operator"] == "="
    if not match["quote"] and _is_code(value) and (not exported or LOOKUP.search(value)):
        return False
    if PASSWORD_NAME.search(words) and words != "pass":
        return exported or _is_password(value, match)
    if name == "PASS" and not exported:
        return False
    return bool(TOKEN_NAME.search(words)) and _is_credential(value, words, exported)


def _is_credential(value: str, name: str, exported: bool) -> bool:
    """Keys, tokens and passes are also words of the trade, so the value has to look the part."""
    if name in ("key", "auth") and not exported:
        return _is_random(value) and not HASH_OR_ID.fullmatch(value)
    if name.endswith("key"):
        return _is_random(value) or (exported and not _is_wordlike(value))
    if name.endswith("pin"):
        return bool(re.fullmatch(r"\d{4,8}", value))
    if name.endswith(("token", "pass")) and exported:
        return not _is_harmless(value)
    if name.endswith("token") and re.fullmatch(r"[a-z]{8,}|[a-z]+(?:-[a-z]+){2,}", value):
        return not is_common(value)
    return len(value) > 5 and _is_token(value)


def _is_password(value: str, match: re.Match[str]) -> bool:
    if match["quote"]:
        # A label or a message, as in {"password": "Enter your password"}.
        return not (" " in value and match["name"].lower() in value.lower()) and value != match["name"].title()
    if not _is_wordlike(value):
        return True
    rest = match.string[match.start("value") + len(value) :][:40]
    if re.match(r"[,)]|;?\s*\}| [=|]", rest):
        return value.isalpha() and value.islower() and len(value) > 6 and not is_common(value)
    if match["operator"] == "=":
        return True
    if re.search(rf"(?:^|_)(?:{PASSWORD}|key|token)(?:_|$)", _snake_case(value)):
        return False
    ends_line = re.match(r"[ \t]*(?:$|[\r\n#\"']|\\n)", rest)
    return bool(ends_line) and not value.isdigit() and (match["name"].isupper() or not is_common(value))


def _is_spoken(value: str, match: re.Match[str]) -> bool:
    before = match.string[max(match.start() - 12, 0) : match.start()]
    name = _snake_case(before + match["name"])
    if not _is_literal(value) or _is_code(value) or FILE_NAME.fullmatch(value):
        return False
    linked = bool(match["operator"].strip())
    if re.search(r"(?:password|passwd|passphrase|passcode|_pw|^pw)$", name):
        if match["quote"]:
            return linked and (not _is_wordlike(value) or (match["quote"] != "`" and not is_common(value)))
        if linked and re.fullmatch(r"(?:[a-z]{3,}-){3,}[a-z]{3,}|\d{4,}", value):
            return True
        return len(value) > 5 and _is_mixed(value)
    if re.search(r"(?:^|_)pin$", name):
        return linked and bool(re.fullmatch(r"\d{4,8}", value))
    if re.search(r"(?:token|secret|(?:api|access|secret|license)_?key)$", name):
        return (linked and len(value) > 7 and _is_mixed(value)) or (_is_random(value) and len(value) > 15)
    return name.endswith("key") and linked and _is_random(value) and not HASH_OR_ID.fullmatch(value)


def _is_mixed(value: str) -> bool:
    marked = re.search(r"\d|[A-Za-z][@#$%^&*!]+[A-Za-z]", value) and re.search(r"[A-Za-z]", value)
    return bool(marked or _is_jumbled(value)) and not _is_wordlike(value) and not re.match(r"\d+\w{1,5}$|\w+=\w", value)


CHECKS: dict[Check, Callable[[str, re.Match[str]], bool]] = {
    "always": lambda value, match: True,
    "token": lambda value, match: _is_token(value),
    "literal": lambda value, match: _is_literal(value),
    "flag": _is_flag_value,
    "assigned": _is_assigned,
    "spoken": _is_spoken,
}
