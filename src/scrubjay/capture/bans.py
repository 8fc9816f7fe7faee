"""Finds the rules in a text that a guard can check: a command not to run, or a path not to change. English only.

A clause counts only if every word of it is understood, since the rest may be a condition: "never run it on prod".
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from scrubjay.capture.remember.sentences import HIDDEN, Sentence, sentences_in

Command = tuple[tuple[str, ...], ...]
Target = Command | str

MAX_SENTENCE_CHARS = 400
MAX_BANS = 50
GAP = "␣"  # For the spaces in inline code, which is then one word
_pattern: Callable[[str], re.Pattern[str]] = partial(re.compile, flags=re.IGNORECASE)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


INSTALLERS = _words("npm pnpm yarn bun npx bunx pip pip3 pipx pipenv poetry uv uvx pdm conda mamba")
PROGRAMS = INSTALLERS | _words(
    """git gh svn sudo rm curl wget ssh scp rsync sed awk grep rg fd jq chmod chown pkill killall dd brew apt apt-get
    yum dnf docker docker-compose podman kubectl helm terraform tofu pulumi ansible gcloud cargo rustup mvn mvnw gradle
    gradlew cmake bazel composer dotnet deno tsc tsx ts-node jest vitest mocha eslint prettier biome python3 python2
    pytest tox mypy pyright ruff flake8 pylint isort virtualenv psql alembic nvm vim nano"""
)
# Also words, languages or libraries: "use Go, not Python" and "never use black" are about no command.
DOUBTFUL = _words("make just go node python ruby php java bash find cat black kill prisma rails rake aws vercel")
WRAPPERS = _words("sudo env time timeout xargs npx bunx corepack bash sh python python3 py -m")
SUBCOMMANDS = _words(
    """add amend apply audit build checkout cherry-pick ci clean commit compose db delete deploy destroy dev down exec
    fix fmt force freeze install merge migrate pr prune publish pull push rebase reset restore revert rm run start stash
    switch system tag test uninstall up update upgrade . origin main master"""
)
SPELLINGS: dict[str, Command] = {
    "": (("pip", "pip3"), ("python", "python3")),
    "npm": (("install", "i", "add"), ("--global", "-g")),
    "rm": (("-r", "-R", "--recursive"), ("-f", "--force")),
    "git": (("--force", "-f"), ("main", "HEAD:main"), ("master", "HEAD:master")),
}
# What people do with git, and whether "don't" alone makes a rule of it. "Don't push" mostly means "not yet".
DEEDS: list[tuple[str, Command, bool]] = [
    (r"force[- ]?push(?:es|ing)?", (("git",), ("push",), ("--force", "-f", "--force-with-lease")), True),
    (r"hard[- ]reset(?:s|ting)?", (("git",), ("reset",), ("--hard",)), True),
    (r"(?:skip(?:ping)?|bypass(?:ing)?) (?:the )?(?:git |(?:pre-)?commit )hooks?", ((), ("--no-verify",)), True),
    (r"amend(?:ing)?(?: commits)?", (("git",), ("commit",), ("--amend",)), False),
    (r"push(?:es|ing)?", (("git",), ("push",)), False),
    (r"commit(?:ting)?", (("git",), ("commit",)), False),
    (r"rebas(?:e|ing)", (("git",), ("rebase",)), False),
]
DEED = _pattern(
    f"(?:direct )?(?:{'|'.join(f'({deed})' for deed, _, _ in DEEDS)})(?: anything| code)?(?: directly| straight)?"
    r"(?: (?:to|on|onto) (?:the )?(?:origin[/ ])?`?(?P<branch>main|master|develop|trunk|(?<=`)[\w/.-]+)`?(?: branch)?)?"
)

FOLDERS = _words("src lib app apps packages test tests docs config db scripts public internal pkg api etc usr var")
NAMES = _words("node_modules makefile dockerfile jenkinsfile gemfile procfile license codeowners")
FILE = _pattern(
    r"(?:.*/)?(?:\.[a-z][\w.-]+|(?!(?:node|next|vue|nuxt|three|react|process)\.\w+$).+\.(?:[cm]?[jt]sx?|jsonc?|ya?ml"
    r"|toml|lockb?|md|txt|pyi?|rs|go|mod|sum|rb|java|kt|swift|php|[ch]|cpp|cs|sh|sql|s?css|html|xml|ini|cfg|conf|env"
    r"|proto|prisma|graphql|tf|tfstate|csv|snap|gradle|vue|dart|pbxproj|plist))"
)
PLACE = _pattern(
    r"(?:(?:anything|everything|(?:any |the |all )?(?:generated )?(?:files?|code)) (?:in|under|inside|matching) )?"
    r"(?:the |our |my |any )?(?:(?P<before>folder|directory|file) )?(?P<name>\S+)"
    r"(?: (?P<after>folder|directory|dir|files?))?"
)

CUE = _pattern(
    r"\b(?:never|no|not|stop|quit|instead|rather|always|banned|forbidden|prohibited|disallowed|off|read.?only|alone"
    r"|dont|mustnt)\b|n['’]t\b"
)
EVERYWHERE = (
    r"from now on|going forward|in (?:the )?future|ever|again|any ?more|under any circumstances|for (?:any reason"
    r"|anything|everything)|(?:anywhere )?(?:in|for|on) (?:this|the|our|my) (?:repo|repository|project|codebase"
    r"|monorepo|machine)|in (?:any|all) (?:of )?(?:my |our )?(?:project|repo)s?"
)
LASTING = _pattern(
    rf"\b(?:{EVERYWHERE}|never|always|remember|rules?|policy|banned|forbidden|prohibited|no more|no longer|told you"
    r"|we (?:only |do not |don't )?use|(?:repo|project) uses|(?:is|are|it's|they're) (?:auto-?)?(?:generated|vendored)"
    r"|by hand|manually|(?:stop|quit) \w+ing)\b"
)
FILLER = _pattern(
    rf"(?:(?:{EVERYWHERE}|please|pls|and|but|so|also|oh|ok|okay|btw|just|again|seriously|remember(?: that| to)?"
    r"|note that|make sure (?:to|you)|(?:as a|the) rule(?: is)?)\b,? ?)*+"
)
TAIL = _pattern(
    rf"(?: (?:{EVERYWHERE}|here|at all|please|pls|directly|by hand|manually|yourself|either|though|anywhere|thanks"
    r"|in any way|no matter what|(?:for|to) (?:install(?:ing|s)?|manag(?:e|ing))(?: packages| dependencies| deps)?"
    r"|for (?:packages|dependencies|deps|package management)|or any(?:thing| other) [\w ]{1,20})){1,4}$"
)
BREAK = _pattern(
    r"[,;:] | [-–—]+ |[–—]| \(|\)| (?=because |since |as (?:it|they|we) |instead of |rather than )"
    r"| (?:and|but|so) (?=(?:please )?(?:never|not|no|don'?t|do not|always|use|stop|leave)\b)"
)
CONTRAST = _pattern(
    rf"^((?:always |we )?(?:only )?use (?:\S+ ){{1,4}}?|`?(?:{'|'.join(INSTALLERS)})`? )(?=not |never )"
)
AND = _pattern(r"(?:^| )(?:or|nor|and|&) ")
NEVER = _pattern(
    r"(?:(?:(?:you|we) )?(?:must|should|shall) ?(?:never|not|n'?t)|(?:we )?(?:never(?: never)?|do not|don'?t|no longer)"
    r"|(?:you are|you're|we are|we're) (?:(?:not|never) (?:allowed |permitted )?|forbidden )to|you may (?:not|never)"
    r"|i (?:don'?t(?: ever)?|do not|never) want you(?: to)?|i(?:'ve)? told you (?:not to|never to|to never)"
    r"|under no circumstances(?: should you)?|(?:stop|quit)(?= \S+ing\b| force push)|no more"
    r"|(?P<bare>no)(?! (?:just |please )?(?:use|run|do|call|pass|edit|change|modify|write|make|push|commit|amend) ))"
    r"(?: you(?= ever))?(?: ever| again| manually| directly)* (?P<what>.+)"
)
CONTRASTED = _pattern(r"(?:not|(?P<instead>instead of|rather than)) (?P<what>.+)")
EDITED = r"(?:hand-|manually )?(?:edited|modified|changed|touched)"
FORBIDDEN = _pattern(
    r"(?P<what>.+?) (?:(?:is|are) (?:strictly |now )?(?:(?:not|never) (?:allowed|permitted)|banned|forbidden|prohibited"
    rf"|disallowed|off[- ]limits|read[- ]?only|not to be (?:{EDITED}|used|run))|(?:is|are)n'?t (?:allowed|permitted)"
    rf"|(?:must|should) ?(?:not|never|n'?t) be (?:{EDITED}|used|run))"
)
LEFT_ALONE = _pattern(
    r"(?:leave (.+) alone|(?:treat|consider) (.+?)(?: as)? read[- ]?only)|(?:keep \w+ )?hands off (.+)"
)
EDITS = (
    r"(?:hand[- ]?|manual )?(?:touch(?:ing)?|edit(?:ing)?|modify(?:ing)?|chang(?:e|ing)|alter(?:ing)?|mess(?:ing)? with"
    r"|writ(?:e|ing) (?:to|into)|(?:make |making )?(?:any )?(?:changes|edits) (?:to|in))"
)
ALSO = r"(?:read|delete|remove|move|rename|create|commit|overwrite)"
VERB = _pattern(
    rf"(?:(?P<edits>(?:{ALSO}/)?{EDITS}(?:/(?:{EDITS}|{ALSO}))*)|(?P<runs>run(?:ning)?|execut(?:e|ing))"
    r"|us(?:e|ing)|call(?:ing)?|invoke|do|pass(?:ing)?|install (?:\w+ )?with) "
)
TWO_VERBS = _pattern(rf"\b({EDITS}|{ALSO}),? (?:or )?(?=(?:{EDITS}|{ALSO})\b)")
ALLOWING = _pattern(
    r"^(?:(?:we|always|only|you (?:should|must|can)|th(?:is|e) (?:repo|project)) )*"
    r"(?:uses?|run|prefer|stick (?:to|with)|switch(?:ed)? to|go through|install (?:\w+ )?with) (?:only )?"
    r"|^(?:only|always) | (?:only|(?:is|are) (?:fine|ok))$"
)

PASSING = _pattern(
    r"\b(?:for now|right now|just now|yet|today|tonight|tomorrow|this (?:time|once|week|sprint)|for the (?:moment|time)"
    r"|temporar\w+|at the moment|currently|(?:in|for|on|during) th(?:is|at) (?!repo|project|codebase|monorepo|machine)"
    r"|unless|except|until|without|other than|apart from|(?:only|fine|ok|okay) (?:if|when|for|in|on)|says?|said|wrote"
    r"|according to|suggests?|claims?|told (?:me|us)|used to|had|but (?!never|no|do|always|use|please|we|stop)\w*)\b"
)
OF_THE_MOMENT = _pattern(r"\b(?:i(?! (?:don't|do not) want)|already|fail(?:s|ed|ing)|errors?|can't)\b")
CONDITION = _pattern(r"(?:if|when|whenever|while|once|before|after|during|in|inside|on|for|with|at|under|as long as) ")
EXCEPTION = _pattern(r"unless|except|the (?:\w+ )?exception|only (?:if|when)|(?:just )?(?:for now|kidding)|until")
LABEL = _pattern(
    r"(?!.*\b(?:should|add|lint)\b).*\b(?:rules?|conventions?|guidelines?|policy|remember|reminder|notes?|important"
    r"|fyi|btw|things?|preferences?|up|mind|time|tooling|on|forward|future|repo|project|psa|warning|again|please)\W*"
)
TASK = _pattern(
    r"(?:now |then |let's )?(?:fix|add|implement|refactor|rewrite|rename|update|upgrade|bump|migrate|remove|delete|move"
    r"|create|build|write|make|investigate|debug|find|convert|port|clean|split|change|set up|install|try|review|look"
    r"|get|finish|continue|go ahead|revert|replace|translate|summari[sz]e|explain|show|check|(?:can|could) you|help) "
)


@dataclass(frozen=True)
class Ban:
    words: str  # The user's own sentence, a slice of the text
    # The names that the program may have (none for any), then groups, of which one each must be among its arguments
    command: Command = ()
    path: str | None = None  # A file, folder or glob, as in .gitignore

    def describe(self) -> str:
        if self.path:
            anywhere = "" if "/" in self.path[:-1] else ", wherever it is in the project"
            return f"Guard: stop changes to `{self.path}`{anywhere}"
        names, *groups = (" or ".join(f"`{word}`" for word in group) for group in self.command or ((),))
        return f"Guard: stop running {names or 'any program'}" + " and".join(f" with {group}" for group in groups)


def bans_in(text: str) -> list[Ban]:
    if not CUE.search(text):
        return []
    sentences = list(sentences_in(text))
    found = [(rule, *each) for rule in _candidates(sentences) for each in _forbidden_by(_plain(text, rule))]
    clauses = [clause for sentence in sentences for clause in _clauses(_plain(text, sentence))] if found else []
    has_task = any(map(TASK.match, clauses))
    # "The header is misaligned. Don't change index.html." sets a task with no order.
    story = min((each.start for each in sentences if _tells(each.text)), default=len(text))
    allowed = sorted({words for clause in clauses for words in _allowed_by(clause)})
    bans: dict[Target, Ban] = {}
    for rule, target, lasting in found[:MAX_BANS]:
        words = text[rule.start : rule.end]
        if isinstance(target, str) and (lasting or not (has_task or story < rule.start)):
            bans.setdefault(target, Ban(words, path=target))
        elif isinstance(target, tuple) and (lasting or not has_task) and (command := _sparing(target, allowed)):
            bans.setdefault(command, Ban(words, command))
    return list(bans.values())


def _tells(text: str) -> bool:
    return text.count(" ") > 2 and not (text.endswith(":") or NEVER.match(text) or ALLOWING.match(text))


def _candidates(sentences: list[Sentence]) -> Iterator[Sentence]:
    """Leaves out what stands under "On prod:" or "The README says:", or before "Unless I ask."."""
    governed = opening = False
    for at, sentence in enumerate(sentences):
        governed = governed and (opening or sentence.listed or sentence.breaks < 2)
        excepted = at + 1 < len(sentences) and EXCEPTION.match(sentences[at + 1].text.lstrip("("))
        if not (governed or excepted) and len(sentence.text) <= MAX_SENTENCE_CHARS and CUE.search(sentence.text):
            yield sentence
        if opening := sentence.text.rstrip("*").endswith(":"):
            governed = not _is_label(sentence.text[-MAX_SENTENCE_CHARS:])


def _is_label(text: str) -> bool:
    return bool(LABEL.fullmatch(text) and not PASSING.search(text))


def _plain(text: str, sentence: Sentence) -> str:
    """With its inline code and quoted names put back, each as one word in backticks."""

    def restored(found: re.Match[str]) -> str:
        code = text[sentence.start + found.start() + 1 : sentence.start + found.end() - 1]
        return f"`{GAP.join(code.strip('`').split())}`"

    plain = re.sub(f"[`\"'“‘]{HIDDEN}++[`\"'”’]", restored, sentence.text[:MAX_SENTENCE_CHARS]).replace("’", "'")
    plain = re.sub(r"(?<!\S)\*\*(?=[\w`])|(?<=[\w`.:!])\*\*(?![\w/.])|(?<!\S)\*(\w+)\*(?!\S)", r"\1", plain)
    plain = re.sub(r"(?i)\b(never|not|don't), ever,? ", r"\1 ever ", " ".join(plain.split()))
    plain = re.sub(r"(?i)^(always use \S+) over ", r"\1 not ", plain)
    return re.sub(r"(?<! )[.!]++$| !++$", "", plain)


def _clauses(plain: str) -> list[str]:
    """A comma joins only a list that ends in "or" or "and": "never npm, pnpm only" is none."""
    parts = BREAK.split(TWO_VERBS.sub(r"\1/", plain.replace(", or ", " or ")))
    clauses = [clause for part in parts for clause in map(_trimmed, CONTRAST.split(_trimmed(part))) if clause]
    joined: list[str] = []
    for clause in reversed(clauses):
        first, *others = AND.split(joined[-1]) if joined else [""]
        if others and _target(first) and (NEVER.match(clause) or CONTRASTED.match(clause) or _target(clause)):
            clause = f"{clause} or {joined.pop()}"
        joined.append(clause)
    return joined[::-1]


def _trimmed(clause: str) -> str:
    return TAIL.sub("", FILLER.sub("", clause.strip(), count=1))


def _forbidden_by(plain: str) -> Iterator[tuple[Target, bool]]:
    """Each target, and whether it is said to last beyond the task."""
    clauses, lasting = _clauses(plain), bool(LASTING.search(plain))
    if _is_qualified(plain, clauses) or (not lasting and OF_THE_MOMENT.search(plain)):
        return
    others = {words[0] for clause in clauses for words in _allowed_by(clause)}
    for clause in clauses:
        for target in _targets_of(_with_subject(clause, clauses[0]), lasting, others):
            yield target, lasting


def _is_qualified(plain: str, clauses: list[str]) -> bool:
    label, colon, _ = plain.partition(": ")
    scoped = colon and not CUE.search(label) and not _is_label(label)
    return bool("?" in plain[-3:] or scoped or PASSING.search(plain) or any(map(CONDITION.match, clauses)))


def _with_subject(clause: str, first: str) -> str:
    """For "dist/ is generated, never edit it"."""
    subject, *rest = re.split(" (?:is|are|gets?) ", first, maxsplit=1)
    if rest and _path(subject) and not any(map(_path, rest[0].split()[:2])):
        return re.sub(" (?:it|them)$", lambda _: f" {subject}", clause)
    return clause


def _targets_of(clause: str, lasting: bool, others: set[str]) -> list[Target]:
    rival = bool(others & PROGRAMS)
    if found := NEVER.fullmatch(clause):
        # "No docker here" is news, and no rule.
        weak = found["bare"] and not (lasting or rival or DEED.match(found["what"]) or re.match("`?--", found["what"]))
        return [] if weak and not VERB.match(found["what"]) else _listed(found["what"], "uses", lasting, rival)
    if found := CONTRASTED.fullmatch(clause):
        settled = (lasting and others) or (others & INSTALLERS if found["instead"] else rival)
        return _listed(found["what"], "uses", lasting, rival) if settled else []
    if found := FORBIDDEN.fullmatch(clause):
        return _listed(found["what"], "any", True, rival)
    if found := LEFT_ALONE.fullmatch(clause):
        return _listed(found[found.lastindex or 0], "edits", lasting, rival)
    return []


def _listed(text: str, verb: str, lasting: bool, rival: bool) -> list[Target]:
    if re.match(r"(?i)commit and ", text):
        return []
    targets: list[Target | None] = []
    for item in map(_trimmed, AND.split(re.sub(r"\b(main|master) (?:or|and) (?=main|master)", r"\1/", text))):
        if found := VERB.match(item):
            verb, item = found.lastgroup or "uses", item[found.end() :]
        as_program = rival and verb == "uses" and item.strip("`") in DOUBTFUL
        targets += [_target(each, "runs" if as_program else verb, lasting) for each in _alternatives(item)]
    return [target for target in targets if target] if all(targets) else []


def _alternatives(item: str) -> list[str]:
    if both := re.search(r"\b(?:main/master|master/main)\b", item):
        return [item.replace(both[0], branch) for branch in ("main", "master")]
    return item.split("/") if set(item.split("/")) <= PROGRAMS else [item]


def _target(item: str, verb: str = "any", lasting: bool = True) -> Target | None:
    if verb in {"edits", "any"} and (path := _path(item)):
        return path
    return _deed(item, lasting) or (None if verb == "edits" else _command(item, verb == "runs"))


def _deed(item: str, lasting: bool) -> Command | None:
    if not (found := DEED.fullmatch(item.removeprefix("a ").removeprefix("git "))):
        return None
    command, is_rule = next(deed[1:] for deed, said in zip(DEEDS, found.groups(), strict=False) if said)
    if branch := found["branch"]:
        # Only a push names its branch.
        return (*command, (branch, f"HEAD:{branch}")) if ("push",) in command else None
    return command if is_rule or lasting else None


def _command(item: str, is_run: bool) -> Command | None:
    item = re.sub(r"(?i)^(?:the|a|an|plain|bare|raw) | (?:commands?|flag|option|cli|script)$| with(?= `?-)", "", item)
    words = (item.lower() if item.isupper() and "`" not in item else item).replace("`", "").replace(GAP, " ").split()
    if not words or not all(re.fullmatch(r"[\w./:=@+~*-]+", word) for word in words):
        return None
    if words[0] in {"commit", "committing", "push", "pushing", "reset"} and words[1:] and words[1].startswith("-"):
        words = ["git", re.sub("t?ing$", "", words[0]), *words[1:]]
    name, *arguments = words
    if re.fullmatch(r"--(?:no-|force|skip-|legacy-|break-|dangerously|unsafe|insecure|privileged|amend|hard)\S*", name):
        return None if arguments else ((), (name,))
    code = re.fullmatch("`[^`]+`", item)
    if not code and not all(word in SUBCOMMANDS | PROGRAMS or re.match("--?[a-zA-Z]", word) for word in arguments):
        return None
    program = name.rpartition("/")[2].lower()
    unknown = is_run and ((code and re.fullmatch(r"[a-z./][a-z\d_./-]*", name)) or name.endswith(".sh"))
    if not program or not (name.lower() in PROGRAMS or (name in DOUBTFUL and (is_run or arguments)) or unknown):
        return None
    if program in {"git", "rm"}:
        arguments = [each for word in arguments for each in _flags(word)]
    return (_spellings("", program), *(_spellings(program, word) for word in arguments))


def _flags(word: str) -> list[str]:
    return [f"-{letter}" for letter in word[1:]] if re.fullmatch("-[a-zA-Z]+", word) else [word]


def _spellings(program: str, word: str) -> tuple[str, ...]:
    return next((group for group in SPELLINGS.get(program, ()) if word in group), (word,))


def _path(item: str) -> str | None:
    if not (found := PLACE.fullmatch(item)):
        return None
    name = found["name"].strip("`").replace("\\", "/").removeprefix("@")
    kind = (found["before"] or found["after"] or "").lower()
    if not re.fullmatch(r"(?:[A-Za-z]:|~)?[\w.*/@\[\]+-]+", name) or not re.search(r"\w", name) or ".." in name:
        return None
    if kind.startswith(("folder", "dir")):
        vague = name.lower() in {"this", "that", "the", "any", "other", "root", "parent", "current", "home", "same"}
        return None if vague else name.rstrip("/") + "/"
    if kind == "files" and re.fullmatch(r"\.\w+", name):
        return ".env*" if name == ".env" else f"*{name}"
    first, slash, _ = name.lstrip("/").partition("/")
    nested = slash and (first in FOLDERS or first[:1] in ".~" or (found["name"][0] == "`" and name[0] != "/"))
    glob = "*" in name and (slash or "." in name)
    return name if nested or glob or name.endswith("/") or FILE.fullmatch(name) or name.lower() in NAMES else None


def _allowed_by(clause: str) -> list[tuple[str, ...]]:
    """The commands that "use pnpm", "pnpm only" or "pnpm is fine" offers."""
    offer = ALLOWING.sub("", clause)
    items = AND.split(offer) if offer != clause or clause.strip("`") in PROGRAMS else []
    return [tuple(words) for item in items if (words := re.sub(r"`|\./", "", item).replace(GAP, " ").split())]


def _sparing(command: Command, allowed: list[tuple[str, ...]]) -> Command | None:
    """Without the spellings that the user asks for, or nothing if it would stop one of their commands even so."""
    for words in allowed:
        if "--force-with-lease" in words:
            command = tuple(tuple(word for word in group if word != "--force-with-lease") or group for group in command)
        if words[0] == "python3" and "python" in command[0]:
            command = (("python",), *command[1:])
        if _stops(command, words):
            return None
    return command


def _stops(command: Command, words: tuple[str, ...]) -> bool:
    names, *groups = command
    last = next((at for at, word in enumerate(words) if word not in WRAPPERS), len(words))
    given = {*words, *(flag for word in words for flag in _flags(word))}
    runs = not names or any(word.lower() in names for word in words[: last + 1])
    return runs and all(given.intersection(group) for group in groups)
