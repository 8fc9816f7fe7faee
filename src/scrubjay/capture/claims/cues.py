"""Words that say how a statement stands to what was said before. They are matched with contractions spelled out."""

import re
from dataclasses import dataclass


def cue(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w./-])(?:{pattern})(?![\w/-]|\.\w)", re.IGNORECASE)


DROPPED = (
    "dropped|ditched|abandoned|scrapped|retired|removed|deleted|cancell?ed|killed|uninstalled|deprecated|revoked"
    "|decommissioned|discontinued|dumped|axed|sunset|(?:got|gotten) rid of|(?:gave|given) up(?: on)?"
    "|(?:threw|thrown|ripped|phased|tore|torn) out|(?:turned|switched) off|shut down|did away with"
)
MOVED = (
    "moved|switched|changed|migrated|renamed|replaced|swapped|upgraded|downgraded|bumped|raised|lowered|increased"
    "|decreased|reduced|extended|shortened|doubled|halved|rewrote|rewritten|ported|converted|relocated|rescheduled"
    "|postponed|slipped|reverted|redefined|superseded|updated|adopted|became|(?:took|taken|takes) over|(?:gone|went) with"
    "|collapsed|consolidated|centrali[sz]ed|have gone|unlocked"
)
# "Rows are deleted nightly" and "the deleted rows" tell of no change.
_ACTIVE = "".join(f"(?<!\\b{word} )" for word in ("is", "are", "be", "get", "gets", "or", "not", "never", "the", "a"))
CORRECTION = cue(
    r"correction|correcting(?: myself)?|to correct(?: myself)?|my (?:mistake|bad|error|fault)|oops|whoops|sorry"
    r"|apologies|i (?:mis\w+|lied|meant|stand corrected)|mis(?:spoke|read|remembered|typed|stated)"
    r"|(?:i|that|this|it|what i said) (?:was|is) (?:wrong|mistaken|incorrect|not right|outdated|out of date)(?: about)?"
    r"|(?:had|got|told|gave|said) (?:[\w-]+ ){1,4}(?:wrong|backwards|mixed up)|i \w+ed (?:the wrong|\w+ backwards)"
    r"|mixed (?:\w+ )?up|(?:my )?typo(?= ?[,:.]| in my)(?: in my \w+)?|(?:scratch|strike|ignore|forget|disregard) (?:that|what i (?:said|wrote))"
    r"|i take (?:that|it) back|(?:it )?turn(?:s|ed) out|actually|in fact|changed? (?:my|our) minds?|change of plans?"
    r"|on second thoughts?|(?:no,? )?wait(?=,)|^no(?=,)|after all"
    r"|korrektur|eigentlich|corrección|perdón|en realidad|en fait|pardon|поправка|на самом деле"
)
# These are said as often with nothing to take back.
MILD_CORRECTION = cue("actually|sorry|apologies|no|(?:no,? )?wait|in fact|(?:it )?turn(?:s|ed) out|after all")
MOVE = cue(MOVED)
REPORTING = cue(
    r"^(?:\w+ ){1,2}(?:says|said|decided|wants)(?: that| to(?: allow)?)?|i give up|as a rule|for (?:future )?reference"
)
CHANGE = cue(
    r"from now on|(?:starting|as of|from|since|effective) (?:today|now|yesterday|(?:this|last|next) \w+)|as of"
    r"|going forward|(?<!for )(?<!right )now|nowadays|these days|any ?more|no longer|no more|instead(?! of)|^update(?=:)"
    rf"|{_ACTIVE}(?:{MOVED}|{DROPPED})(?! \w+ (?:is|are) )|(?<=is |re )(?:{MOVED}|{DROPPED})(?=[.,;]|$)"
    r"|decided(?: to(?: allow)?)?|lifted|stopped|stop(?= \w+ing)|(?:is|are) (?:gone|out|dead|history|obsolete)"
    r"|end of life|(?:fine|ok|okay|allowed|on) again|go ahead and|we (?:have )?(?:left|cut|took|merged)"
    r"|^drop(?= the)|(?:we are|we) (?:switching|moving|dropping)|replaces|in favou?r of"
    r"|jetzt|ab sofort|nun|inzwischen|ahora|maintenant|désormais|теперь|сейчас|agora|adesso"
)
UNSPACED_ADDITION = re.compile("也|还|另外|にも|でも")
UNSPACED_CHANGE = re.compile("现在|改为|改成|改用|其实|更正|今は|今後は|現在|変更|訂正")
ADDITION = cue(
    r"also|(?<!only )too(?= ?(?:[.,;!]|$))|as well|either(?= ?(?:[.,;!]|$))|in addition|additionally|alongside|on top of|besides"
    r"|another|a second|an? (?:extra|additional)|added|plus|auch|también|aussi|тоже|также"
)
EXCEPTION = cue(
    r"exceptions? (?:to|for)|(?:one|an|the|only) exception|except|exempt|carve-out|unless|special case|only \w+ (?:has )?changed"
)
REMINDER = cue(r"still|as (?:i said|always|before|usual|ever)|reminder|unchanged|remains?|stays(?! off)|continues? to")
PERMISSION = cue(
    r"allow(?:ed)?|permitted|fine|ok|okay|can(?! not)|may(?! not)|lifted|go ahead|feel free|optional|welcome"
)

ENGLISH = cue("the|is|are|we|of|to|and|with|for|it|be|at|on|uses?|from")
OTHER_SCRIPT = re.compile("[\u0400-\u04ff\u3040-\u9fff]")
FOREIGN_STATEMENT = re.compile(
    r"\b(?:ist|sind|läuft|laufen|liegt|beträgt|lauscht|wir|es|son|está|están|usa|usamos|corre|escucha|est|sont|nous"
    r"|utilise|tourne|écoute|é|è|мы|это|равен|[а-я]{2,}(?:ет|ит|ют|ем|им)(?:ся)?)\b|[а-я] (?:[—–-] )?\d"
    r"|[是为用听]|运行|は.*(?:です|ます|だ|である|\d)",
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
        rf"\b(?:{MOVED}|went|cut|moving|switching|dropped)\b[^,;]*? (?:from|off|out of) {_SPAN}"
        + _STOP.format("to|onto|into|for"),
        rf"\b(?:instead of|rather than|in place of|used to be|(?:took|taken) over from) {_SPAN}" + _STOP.format("for"),
        rf"(?:, |\()not {_SPAN}" + _STOP.format("for"),
        rf"(?<!was )(?<!been )(?<!were ){_ACTIVE}\b(?:{DROPPED}|replaced|replaces|swapped|left|dropping|^drop(?= the))"
        rf" (?!to |from |by |with ){_SPAN}" + _STOP.format(_PLACING),
        rf"\b(?:no more|stop(?:ped)?(?= \w+ing)|no longer) {_SPAN}" + _STOP.format("when"),
        rf"{_START}{_SPAN} (?:is|are|was|were|has been|have been|got) (?:now )?"
        rf"(?:{DROPPED}|replaced|superseded|gone|out|dead|history|obsolete|end of life|no longer \w+ed)"
        r"(?=[.,;!]|$| (?:from|for|by|with|and|now|since|so)\b)",
    )
]
# What it says is not so, or must not be.
DENYING = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<![\w-])(?:not|never|no(?! longer| more)|nobody|nothing|avoid|disabled?|ignores) {_SPAN}"
        + _STOP.format("until|unless"),
        rf"{_START}{_SPAN} (?:is|are|stays?|be) (?:now |still )?"
        r"(?:forbidden|banned|prohibited|disallowed|disabled|off|not (?:allowed|permitted|enabled|ok))\b",
    )
]


@dataclass(frozen=True)
class Tone:
    announces: bool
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
    return bool(OTHER_SCRIPT.search(text) or (not ENGLISH.search(text) and FOREIGN_STATEMENT.search(text)))
