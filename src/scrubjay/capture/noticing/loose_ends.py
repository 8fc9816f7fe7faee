"""Find what a reply says is not done, still failing, next, or waiting for an answer."""

from scrubjay.capture.remember.language import Cue, Cues, Words

from .prose import Statement, statements_in

MAX_LOOSE_ENDS = 3
MIN_WORDS = 3

UNFINISHED = Cues(
    Cue(
        r"still (?:fail|crash|fault|hang|break|need|time|throw|reproduc|happen|occur|catch)\w*|still (?:broken|red|open"
        r"|missing|pending|flaky|to do|to be|has to|have to)|(?:is|are|remains?) (?:failing|unresolved|unfixed|untested"
        r"|outstanding|blocked|pending|unfinished|incomplete)|(?:didnt|did not) (?:fix|help)|^no luck",
        "Two tests still fail.",
    ),
    Cue(
        r"i (?:havent|have not|didnt|did not|couldnt|could not|(?:was not|wasnt) able to|was unable to) (?:yet )?(?:run"
        r"|test|verif|check|confirm|finish|implement|get|got|updat|appl|migrat|wire|push|commit|deploy|repro|found)\w*"
        r"|(?:not|\w+nt|no|nothing) …yet|not (?:been )?(?:applied|implemented|tested|committed|pushed|deployed|wired)"
        r"|yet to",
        "I haven't run the migration.",
    ),
    Cue(
        r"^(?:next(?: steps?| up)?|to.?do|remaining|still to do|left to do|follow.ups?|open questions?|not done):\n\S+"
        r"|(?:is|are|comes?) next|next (?:step|thing)s? (?:is|are|would|to)|^next i|i (?:would|will|can) …next"
        r"|what (?:is left|remains)|remains? to be|left to do|(?:the )?remaining (?:work|step|piece|task)s?",
        "The next step is to backfill the column.",
    ),
    Cue(
        r"waiting (?:for|on) (?:you|your)|wait for your|blocked (?:on|by)|i need (?:you to|your|an? \w+ from)"
        r"|(?:needs?|awaiting) your|you (?:will |still )?(?:need|have) to|before i (?:can )?(?:continue|proceed|go)",
        "I'm waiting for your go-ahead.",
    ),
)
HEADING = Words(
    r"(?:next(?: steps?| up)?|to.?dos?|remaining(?: \w+)?|(?:still|left) to do|follow.ups?|open (?:questions?|items)"
    r"|not (?:yet )?done(?: yet)?|still (?:failing|open)|outstanding|known issues|what is (?:left|next)):?\Z"
)
COURTESY = Words(
    r"let me know|feel free|(?:anything|something) else|happy to|hope (?:that|this)|(?:that|this) (?:help|make sense)"
    r"|any (?:other |more |further )?questions|how can i help|what (?:would you like|do you want|shall we|should we) "
    r"(?:me )?(?:to )?(?:do|work on|tackle)|if you (?:want|like|would like|need)|just say|shout if|what is next"
    r"|(?:explain|elaborate|more detail)\w*|nothing (?:is )?(?:left|remains|outstanding|pending|failing)"
    r"|no longer|none$"
)
_ASKS_USER = Words(r"you|your|shall|should|want|which|ok|okay|or|can i|may i|go ahead|proceed")


def left_open(reply: str) -> list[str]:
    found = []
    under_heading = False
    for statement in statements_in(reply):
        if HEADING.opens(statement.clauses):
            under_heading = True
            continue
        starts_line = _line_before(statement).strip(" \t-*+•.)[]0123456789") == ""
        under_heading = (
            under_heading and (statement.listed or not starts_line) and "#" not in _line_before(statement)[:1]
        )
        is_item = under_heading and statement.listed
        if (is_item or _is_open(statement)) and not statement.has(COURTESY):
            found.append(statement.text)
    return list(dict.fromkeys(found))[:MAX_LOOSE_ENDS]


def _line_before(statement: Statement) -> str:
    return statement.source[max(statement.start - 20, 0) : statement.start].rpartition("\n")[2]


def _is_open(statement: Statement) -> bool:
    if statement.length < MIN_WORDS or statement.clauses.endswith(":"):
        return False
    return statement.has(_ASKS_USER if statement.asks else UNFINISHED)
