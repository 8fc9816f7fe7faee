"""A language model at work on a sandbox's variables. All that it is sent has passed the door."""

import time
from dataclasses import dataclass, field

from scrubjay.llm.asking import Asker
from scrubjay.llm.call import CallFailed
from scrubjay.llm.forms import Lenient, request_for
from scrubjay.llm.gateway import tokens_of
from scrubjay.sandbox.interpreter import SUBSET, CodeFailed
from scrubjay.sandbox.sandbox import Sandbox

ANSWER_TOKENS, ASKED_CHARS, PREVIEW_CHARS, PREVIEWS, RESULT_CHARS, STEP_SECONDS = 1500, 48_000, 300, 30, 3000, 10
ASK = "Answer `question` from `variables`, which are Python values. If they do not hold the answer, say so."
SOLVE = f"""\
Answer `question` about the variables of a Python session. `variables` shows only the start of each, so run code to \
look further. Give either `code` or `answer`, and leave the other empty. What the code prints, and its last \
expression, come back to you in `steps`, cut to {RESULT_CHARS} characters. Variables persist. {SUBSET} When \
`rounds_left` is 0, no more code is run, so give your best answer."""


class Answer(Lenient):
    answer: str


class Move(Lenient):
    code: str = ""
    answer: str = ""


@dataclass(frozen=True)
class Solution:
    answer: str | None
    steps: list[dict[str, str]] = field(default_factory=list)
    """The `code` of each, and its `result`."""
    tokens: int = 0
    """An estimate."""
    warning: str | None = None
    """What fell short."""


def ask(sandbox: Sandbox, asker: Asker, question: str, names: list[str]) -> Solution:
    """What a short variable does not need is shared among the longer."""
    whole = {name: sandbox.scrubbed(name, ASKED_CHARS + 1) for name in names}
    room, shown = ASKED_CHARS, dict[str, str]()
    for name in sorted(whole, key=lambda name: len(whole[name])):
        shown[name] = whole[name][: room // (len(whole) - len(shown))]
        room -= len(shown[name])
    data = {"question": sandbox.door.scrub(question), "variables": shown}
    answer = asker.ask(Answer, ASK, data, ANSWER_TOKENS).answer
    cut = ", ".join(name for name in names if shown[name] != whole[name])
    note = f"The model was shown only the start of {cut}. Narrow it down with code, or use sandbox_solve."
    return Solution(answer, [], tokens_sent(Answer, ASK, data) + len(answer) // 4, note if cut else None)


def solve(sandbox: Sandbox, asker: Asker, question: str, max_rounds: int, max_tokens: int) -> Solution:
    """A round is one call of the model. It is made only if its longest answer would still be within `max_tokens`."""
    scrub, steps, spent = sandbox.door.scrub, list[dict[str, str]](), 0
    for left in reversed(range(max_rounds)):
        types = dict(list(sandbox.interpreter.types().items())[-PREVIEWS:])
        variables = {scrub(name): f"{type}: {sandbox.scrubbed(name, PREVIEW_CHARS)}" for name, type in types.items()}
        data = {"question": scrub(question), "variables": variables, "steps": steps, "rounds_left": left}
        if spent + (sent := tokens_sent(Move, SOLVE, data)) + ANSWER_TOKENS > max_tokens:
            return Solution(None, steps, spent, f"It stopped at the limit of {max_tokens:,} tokens. Raise max_tokens.")
        try:
            move = asker.ask(Move, SOLVE, data, ANSWER_TOKENS)
        except CallFailed as failure:
            if not steps:
                raise
            return Solution(None, steps, spent, f"{failure} Its variables are still there.")
        spent += sent + len(move.code + move.answer) // 4
        if move.answer.strip() and not (move.code.strip() and left):
            return Solution(move.answer, steps, spent)
        if left:
            steps.append({"code": scrub(move.code), "result": result_of(sandbox, move.code, asker.deadline)})
    return Solution(None, steps, spent, "It had no answer at its last round. Raise max_rounds.")


def result_of(sandbox: Sandbox, code: str, deadline: float | None) -> str:
    seconds = STEP_SECONDS if deadline is None else min(STEP_SECONDS, max(round(deadline - time.monotonic()), 1))
    try:
        text = sandbox.run(code, seconds).text
    except CodeFailed as failure:
        text = str(failure)
    return sandbox.door.scrub(text)[:RESULT_CHARS]


def tokens_sent(form: type[Lenient], task: str, data: object) -> int:
    return tokens_of(request_for(form, task, data, ANSWER_TOKENS, 0))
