"""Notices that a command failed and that another form of it then worked.

A fix is given to later sessions as advice, so a missed one costs less than a false one.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from scrubjay import fence
from scrubjay.capture.commands import Step, is_option, only_looks, steps_of
from scrubjay.capture.filling import IMPORTANCE
from scrubjay.capture.runs import EDITING, RunData
from scrubjay.record import Draft, new_id

LOOK_BACK = 12
MAX_COMMAND_CHARS = 500
MAX_CHANGES = 2

# Programs that do one job.
FAMILIES = {
    "npm": r"npm|pnpm|yarn|bun",
    "python": r"python[\d.]*|py",
    "pip": r"pip[\d.]*",
    "node": r"node|tsx|ts-node",
    "docker": r"(?:docker|podman)(?:-compose)?",
    "gradle": r"gradlew?",
    "mvn": r"mvnw?",
    "make": r"g?make",
}
SHELL_STATE = {"cd", "source", ".", "export"}
TIDYING = {"chmod", "cp", "mkdir", "mv", "rm", "touch"}
# A step that changes the code takes the credit from the command.
CHANGES_CODE = re.compile(r"(?:sed|perl|patch|echo|printf|cat|tee|git (?:stash|checkout|switch|restore|reset|apply))\b")
# These make a command do less, or overrule a check. If it then passes, the fault is still there.
EVADING = re.compile(
    r"-k|-run|--(?:grep|filter|deselect|lf|last-failed|lib|only|test-?(?:path|name)-?patterns?)"
    r"|--(?:no-verify|no-run|no-check|exit-zero|insecure|fix|write|pass-?with-?no-?tests|max-warnings)"
    r"|--(?:ignore(?!-engines|-platform|-scripts)|exclude|update-?snap|snapshot-update).*"
    r"|.*skip[-_]?(?:test|lint|check|hook|verif).*|.*test\.skip|skip|husky",
    re.IGNORECASE,
)
EVADING_IN = {
    re.compile(r"test|jest|spec"): {"-t", "-m", "-u"},
    re.compile(r"^cargo"): {"-p", "--package", "--test"},
    re.compile(r"^git"): {"-f", "-D", "-n", "--force", "--force-with-lease"},
}
COMPLAINT = re.compile(
    r"error|fail|fatal|cannot|can't|denied|not found|no such|unknown|unrecognized|invalid|missing|refused",
    re.IGNORECASE,
)
REJECTION = re.compile(
    r"not found|no such|unknown|unrecogni[sz]ed|unexpected argument|invalid (?:option|choice)|missing script|no rule"
    r"|not recognized|does not (?:match|exist)|unable to locate|no matching|no longer|removed",
    re.IGNORECASE,
)
USAGE = re.compile(r"^usage:|arguments? (?:is |are )?required|missing (?:required )?argument", re.I | re.MULTILINE)
PLAIN_VALUE = re.compile(r"[\w:,+-]+|[\d.]+")


def find_fix(run: Draft, earlier: Sequence[Draft]) -> Draft | None:
    """`earlier` is the session's runs before this one, oldest first."""
    worked = RunData.model_validate(run.data)
    if worked.exit != 0 or not worked.command:
        return None
    for attempt in reversed(earlier[-LOOK_BACK:]):
        if not attempt.data:
            continue
        tried = RunData.model_validate(attempt.data)
        # Once something may have changed, or this very command has been run, the credit is not the command's.
        if may_have_changed_things(tried) or tried.command == worked.command:
            return None
        if tried.exit and tried.command:
            output = attempt.text.removeprefix(f"$ {tried.command}").rpartition("\n")[0]
            if mends(tried.command, worked.command, output):
                return fix(run, tried.command, worked.command, error_in(output))
    return None


def may_have_changed_things(run: RunData) -> bool:
    if run.command is None:
        return run.tool in {*EDITING, "subagent"}
    return not run.failed and not only_looks(run.command)


def fix(run: Draft, failed: str, worked: str, error: str) -> Draft:
    title = f"`{worked}` worked where `{failed}` had failed"
    return replace(
        run,
        id=new_id(),
        parent=run.id,
        kind="fix",
        area="setup",
        importance=IMPORTANCE["fix"],
        origin="inferred",
        text=f"{title}.\nThe error was: {error}" if error else f"{title}.",
        data={"failed": failed, "worked": worked},
    )


def error_in(output: str) -> str:
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    return fence.shorten(next(filter(COMPLAINT.search, lines), lines[-1] if lines else ""), 200)


def mends(failed: str, worked: str, output: str) -> bool:
    if max(len(failed), len(worked)) > MAX_COMMAND_CHARS:
        return False
    before, after = steps_of(failed), steps_of(worked)
    if not before or not after or after[-1].looks or after[-1].name in TIDYING:
        return False
    old = [step for step in before[:-1] if step not in after] + before[-1:]
    new = [step for step in after[:-1] if step not in before] + after[-1:]
    paired = min(len(old), len(new))
    return (
        list(map(spelt_out, old)) != list(map(spelt_out, new))
        and all(step.name in SHELL_STATE for step in old[:-paired])
        and not any(CHANGES_CODE.match(" ".join([step.name, *step.arguments])) for step in new[:-paired])
        and all(is_same_job(*pair, output) for pair in zip(old[-paired:], new[-paired:], strict=True))
    )


def spelt_out(step: Step) -> Step:
    """`npm test` is short for `npm run test`."""
    is_short = step.name == "npm" and step.arguments[:1] in (("test",), ("start",))
    return replace(step, arguments=("run", *step.arguments)) if is_short else step


def is_same_job(old: Step, new: Step, output: str) -> bool:
    """Whether the change is to how a thing is run, as against what is run."""
    before, after = arguments_of(old), arguments_of(new)
    if evades(old, new):
        return False
    if family_of(old) != family_of(new):
        return bool(before) and before == after and is_rejected(old.name, output)
    if old.name == "cd":
        return before == after or any(is_rejected(folder, output) for folder in before)
    if is_script(new) and not before and all(map(PLAIN_VALUE.fullmatch, after)):
        return True
    edits = [edit for edit in SequenceMatcher(None, before, after).get_opcodes() if edit[0] != "equal"]
    changes = [(before[i - 1] if i else "", before[i:j], after[k:m]) for _, i, j, k, m in edits]
    return len(changes) <= MAX_CHANGES and all(is_repair(*change, output) for change in changes)


def is_script(step: Step) -> bool:
    """A word given to the project's own script most often picks a mode, unless it picks a test."""
    return step.name.endswith(".sh") and "test" not in step.name


def family_of(step: Step) -> str:
    return next((family for family, names in FAMILIES.items() if re.fullmatch(names, step.name)), step.name)


def arguments_of(step: Step) -> tuple[str, ...]:
    """As they would be for any program of its family."""
    if step.name.endswith("-compose"):
        return "compose", *step.arguments
    return step.arguments[1:] if family_of(step) == "npm" and step.arguments[:1] == ("run",) else step.arguments


def evades(old: Step, new: Step) -> bool:
    added = {*new.launchers, *new.arguments} - {*old.launchers, *old.arguments}
    # An option that was there before counts too, if its value is new.
    added |= {option for option, value in zip(new.arguments, new.arguments[1:], strict=False) if value in added}
    options = {word.partition("=")[0] for word in added if is_option(word)}
    job = " ".join([new.name, *new.arguments[:2]])
    return any(map(EVADING.fullmatch, options)) or any(
        options & evading for program, evading in EVADING_IN.items() if program.search(job)
    )


def is_repair(lead: str, old: Sequence[str], new: Sequence[str], output: str) -> bool:
    if not old:
        return is_option(new[0]) or bool(USAGE.search(output))
    if is_option(old[0]):
        # To drop an option is to ask for less, unless the program would not take it.
        same_option = bool(new) and name_of(old[0]) == name_of(new[0])
        return same_option or is_rejected(name_of(old[0]), output)
    if len(old) != 1 or len(new) != 1 or " " in old[0]:
        return False
    if lead.startswith("-") and PLAIN_VALUE.fullmatch(old[0]):
        return True
    return is_rejected(old[0], output) and resembles(old[0], new[0])


def name_of(option: str) -> str:
    return option.partition("=")[0].rstrip("0123456789")


def is_rejected(word: str, output: str) -> bool:
    named = re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])")
    return any(REJECTION.search(line) and named.search(line) for line in output.splitlines())


def resembles(old: str, new: str) -> bool:
    return {old, new} == {"main", "master"} or SequenceMatcher(None, old, new).ratio() >= 0.55
