"""Words that say how a statement stands to what was said before. They are matched with contractions spelled out."""

import re
from dataclasses import dataclass

from scrubjay.store.terms import OTHER_STOPS

from .lexicon import listed


def cue(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w./-])(?:{pattern})(?![\w/-]|\.\w)", re.IGNORECASE)


DROPPED = (
    "dropped|ditched|abandoned|scrapped|retired|removed|deleted|cancell?ed|killed|uninstalled|deprecated|revoked|axed"
    "|decommissioned|discontinued|dumped|sunset|binned|junked|shelved|abolished|eliminated|withdrawn|withdrew|repealed"
    "|waived|outgrew|outgrown|(?:got|gotten) rid of|(?:gave|given) up(?: on)?|did away with|shut (?:down|off)"
    "|(?:threw|thrown|ripped|phased|tore|torn|tossed) out|(?:turned|switched) off"
)
SWAPPED = "replaced|replaces|swapped(?: out)?|traded(?: in)?|exchanged|superseded|supersedes"
MOVED = (
    f"{SWAPPED}|moved|switched|changed|migrated|renamed|upgraded|downgraded|bumped|raised|lowered|increased|decreased"
    "|reduced|extended|shortened|doubled|halved|tripled|rewrote|rewritten|ported|converted|relocated|rescheduled"
    "|postponed|slipped|reverted|redefined|updated|adopted|became|become|collapsed|consolidated|centrali[sz]ed|shifted"
    "|transferred|transitioned|reassigned|rebuilt|redesigned|reworked|rebranded|revised|relaxed|loosened|tightened"
    "|widened|narrowed|shrank|shrunk|trimmed|upped|flipped|reversed|standardi[sz]ed|settled on|relicensed|promoted"
    "|(?:took|taken|takes|handed|cut) over|(?:gone|went) (?:with|back|from|to)|(?:rolled|pushed|dialled|dialed) back"
    "|scaled (?:up|down)|brought forward"
)
_WEEKDAY = "(?:mon|tues|wednes|thurs|fri)day"
# "Rows are deleted nightly" and "the deleted rows" tell of no change.
_ACTIVE = "".join(rf"(?<!\b{word} )" for word in sorted(listed("is are be get gets or not never the a")))
_WRONG = "(?:wrong|mistaken|incorrect|not right|off|outdated|out of date|stale|a mistake|a typo|backwards)"

CORRECTION = cue(
    r"correction|correcting(?: myself)?|to correct(?: myself)?|my (?:mistake|bad|error|fault)|oops|whoops|sorry"
    r"|apologies|i (?:mis(?!s(?:ed)?\b)\w+|lied|meant|stand corrected)"
    r"|mis(?:spoke|read|remembered|typed|stated|counted)"
    rf"|(?:i|that|what i (?:said|wrote|told you)|my (?:earlier |last )?\w+) (?:was|is) {_WRONG}(?: about)?|was wrong"
    r"|(?:had|got|told|gave|said|described|read) (?:[\w-]+ ){1,4}"
    r"(?:wrong|incorrectly|backwards|mixed up|flipped|swapped|reversed|the wrong way (?:a?round))"
    r"|i \w+ (?:you )?the wrong"
    r"|mixed (?:\w+ )?up|i (?:was )?confus\w+|(?:my )?typo(?= ?[,:.]| in my| earlier)(?: in my \w+)?"
    r"|(?:scratch|strike|ignore|forget|disregard) (?:that|what i (?:said|wrote|told you)|my (?:earlier|last) \w+)"
    r"|i take (?:that|it) back|(?:it )?turn(?:s|ed) out|actually|in fact|changed? (?:my|our) minds?|change of plans?"
    r"|on second thoughts?|(?:no,? )?wait(?=,)|^no(?=,)|after all"
    r"|contrary to what i \w+|i (?:know i )?said \S+(?=,? but)"
    r"|korrektur|eigentlich|corrección|perdón|en realidad|en fait|pardon|поправка|на самом деле"
)
# These are said as often with nothing to take back.
MILD_CORRECTION = cue("actually|sorry|apologies|no|(?:no,? )?wait|in fact|(?:it )?turn(?:s|ed) out|after all")
MOVE = cue(MOVED)
CHANGE = cue(
    r"from (?:now|here) on(?: out)?|going forward|henceforth|nowadays|these days|new (?:rule|policy|convention)"
    rf"|(?:starting|as of|from|since|effective) (?:today|now|yesterday|immediately|(?:this|last|next) \w+)|as of"
    rf"|(?:starting|since) {_WEEKDAY}|since the(?= \w+(?:,|\.?$))|(?<!for )(?<!right )now|any ?more|no longer|no more"
    r"|instead(?! of)|^update(?=:)|^drop(?= the)|in favou?r of|go ahead and|end of life|used to be"
    rf"|{_ACTIVE}(?:{MOVED}|{DROPPED})(?! \w+ (?:is|are) | (?:lines|files)\b)"
    rf"|(?<=is |re )(?:{MOVED}|{DROPPED})(?=[.,;]|$)"
    r"|decided(?: to(?: allow)?)?|lifted|unlocked|stopped|(?:stop|quit)(?= \w+ing)|(?:fine|ok|okay|allowed|on) again"
    r"|(?:is|are|has|have) (?:gone|out|dead|history|obsolete|over|back)(?! of| \d)"
    r"|we (?:have )?(?:left|cut|took|merged)"
    r"|we are (?:switching|moving|dropping|done with|off)|the new(?= \w+ (?:\w+ )?is )"
    r"|jetzt|ab sofort|nun|inzwischen|ahora|maintenant|désormais|теперь|сейчас|agora|adesso"
)
UNSPACED_CHANGE = re.compile("现在|改为|改成|改用|其实|更正|今は|今後は|現在|変更|訂正")
REPORTING = cue(
    r"^(?:\w+ ){1,2}(?:says|said|decided|wants)(?: that| to(?: allow)?)?|i give up|as a rule|for (?:future )?reference"
    r"|i want you to|heads up|^(?:just )?(?:fyi|btw|fwiw|by the way|so you know|for the record|n\.?b)"
    r"|^(?:please )?(?:remember|note|(?:keep|bear) in mind|do not forget)(?: that| to|(?=[:,]| we| the))"
)
ADDITION = cue(
    r"also|(?<!only )(?:too|either)(?= ?(?:[.,;!]|$))|as well|in addition|additionally|alongside|on top of|besides"
    r"|another|a second|an? (?:extra|additional)|added|plus|auch|también|aussi|тоже|также"
)
UNSPACED_ADDITION = re.compile("也|还|另外|にも|でも")
EXCEPTION = cue(
    r"exceptions? (?:to|for)|(?:one|an|is the|are the|only) exception|except|exempt|carve-out|special case"
    r"|only \w+ (?:has )?changed"
)
REMINDER = cue(r"still|as (?:i said|always|before|usual|ever)|reminder|unchanged|continues? to")
PERMISSION = cue(r"allow(?:ed)?|permitted|fine|ok|okay|(?:can|may)(?! not)|lifted|go ahead|feel free|free to|welcome")
# Praise, thanks and sympathy recur in nearly the same words, and none of them puts another out of date.
SOCIABLE = re.compile(
    r"!(?!\S)|\b(?:thanks?|hey|hi|glad|appreciate|amazing|awesome|wonderful|wow|sorry to|(?:sounds?|looks?) g\w+)\b",
    re.IGNORECASE,
)
TICKET = re.compile(r"\b(?!(?:SHA|AES|RSA|ISO|CP|WINDOWS)-)[A-Z]{2,}-\d{3,}\b")

ENGLISH = cue("the|is|are|we|of|to|and|with|for|it|be|at|on|uses?|from")
OTHER_SCRIPT = re.compile("[\u0400-\u04ff\u3040-\u9fff]")
FOREIGN_VERB = re.compile(
    r"\b(?:ist|sind|läuft|laufen|liegt|beträgt|lauscht|wir|es|son|está|están|usa|usamos|corre|escucha|est|sont|nous"
    r"|utilise|tourne|écoute|é|è|мы|это|равен|[а-я]{2,}(?:ет|ит|ют|ем|им)(?:ся)?)\b|[是为用听は]|运行",
    re.IGNORECASE,
)

_SPAN = r"(?P<span>[^,;:!—(]*?)"
_STOP = r"(?=[,;:!—(]|\.(?!\S)|$| (?:and|but|because|since|so|as|{})\b)"
_START = r"(?:^|(?<=[,;:.!—] )|(?<= and ))"
_PLACING = "for|with|to|in|on|from|by|into|when|at"
# What a statement gives up.
RETIRING = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        # A release is cut from a branch, and stays there.
        rf"\b(?:{MOVED}|went|cut(?! from(?![^,;]* to ))|took|moving|switching|dropped)\b"
        rf"[^,;]*? (?:from|off|out of) {_SPAN}" + _STOP.format("to|onto|into|for"),
        rf"(?:\b(?:instead of|rather than|in place of|used to be)|, not|\(not) {_SPAN}" + _STOP.format("for"),
        rf"(?<!was )(?<!been )(?<!were ){_ACTIVE}\b(?:{DROPPED}|{SWAPPED}|left|dropping|done with|^drop)"
        rf" (?!to |from |by |with ){_SPAN}" + _STOP.format(_PLACING),
        rf"\b(?:no more|(?:stop|stopped|quit)(?= \w+ing)|no longer) {_SPAN}" + _STOP.format("when"),
        rf"{_START}{_SPAN} (?:is|are|was|were|has|have|got) (?:been )?(?:now )?"
        rf"(?:{DROPPED}|{SWAPPED}|gone|out|over|dead|history|obsolete|stopped|end of life|no longer \w+ed)"
        r"(?=[.,;!]|$| (?:from|for|by|with|and|now|since|so)\b)",
    )
]
# What it says is not so, must not be, or need not be.
DENYING = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<![\w-])(?:not|never|no(?! longer| more)|nobody|nothing|avoid|disabled?|ignores) {_SPAN}"
        + _STOP.format("until|unless"),
        rf"{_START}{_SPAN} (?:is|are|stays?|be) (?:now |still )?(?:forbidden|banned|prohibited|disallowed|disabled|off"
        r"|optional|unnecessary|not (?:allowed|permitted|enabled|ok|needed|required))\b",
    )
]


@dataclass(frozen=True)
class Tone:
    announces: bool
    corrects: bool
    retracts: bool
    moves: bool
    adds: bool
    excepts: bool
    reminds: bool
    permits: bool
    foreign: bool

    @classmethod
    def of(cls, text: str) -> "Tone":
        return cls(
            announces=announces(text),
            corrects=bool(CORRECTION.search(text)),
            retracts=retracts(text),
            moves=bool(MOVE.search(text)),
            adds=bool(ADDITION.search(text) or UNSPACED_ADDITION.search(text)),
            excepts=bool(EXCEPTION.search(text)),
            reminds=bool(REMINDER.search(text)),
            permits=bool(PERMISSION.search(text)),
            foreign=is_foreign(text),
        )


def announces(text: str) -> bool:
    return any(each.search(text) for each in (CORRECTION, CHANGE, UNSPACED_CHANGE))


def retracts(text: str) -> bool:
    return any(not MILD_CORRECTION.fullmatch(each) for each in CORRECTION.findall(text))


def is_foreign(text: str) -> bool:
    if ENGLISH.search(text) and not OTHER_SCRIPT.search(text):
        return False
    stops = OTHER_STOPS.intersection(text.lower().split())
    return bool(OTHER_SCRIPT.search(text) or FOREIGN_VERB.search(text)) or len(stops) > 1
