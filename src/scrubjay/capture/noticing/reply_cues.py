"""How an agent reports a choice, a fix, a change or a finding."""

from scrubjay.capture.remember.language import Cue, Cues, Words

_I = "(?:^|(?:i|we) (?:have )?(?:also |then |just |therefore )?)"
_BEEN = "(?:is|are|was|were|been) (?:now |all |fully |also )?"
_FAULT = "(?:bug|problem|issue|failure|crash|error|leak|hang|race|flake|flakiness|regression|slowdown|deadlock|reason)"
_PAST = (
    r"(?:was|were|wasnt|werent|had|hadnt|did|didnt|couldnt|got|ran|wrote|kept|held|sent|took|made|left|lost|threw|began"
    r"|came|went|built|gave|saw|fell|broke|caught|hid|meant|won|used to|(?<!is )(?<!are )(?<!be )(?<!now )(?<!been )"
    r"(?<!the )(?<!\ba )(?<!an )(?<=[\w§] )\w{2,}[^\We]ed)"
)
_INTERFACE = (
    r"(?:endpoints?|routes?|api|tables?|columns?|schema|env(?:ironment)? var\w*|variables|flags?|options?|settings?"
    r"|config\w*|commands?|subcommand|scripts?|packages?|modules?|crates?|dependenc\w+|librar\w+|director\w+|folders?"
    r"|services?|ports?|keys|fields?|support|ci|dockerfile|images?|lockfile|toolchain|runtime|signature|targets?|queue"
    r"|call sites|callers|clients|consumers|imports|workflows?|pipeline|database|bucket|format|responses?|cli|sdk)"
)

GUESSED = Words(
    r"(?:might|may|could)(?! not)|maybe|perhaps|probably|possibly|possible|likely|presumably|apparently|seems?|hunch"
    r"|appears? to|looks like|guess|suspect|speculat\w+|i (?:think|believe|assume)|in theory|not sure|unconfirmed"
    r"|^if (?:we|you)|^suppose|(?:you|we|i) would|hypothes\w+"
)
FAILED = Words(
    r"no luck|(?:didnt|did not|doesnt|does not|neither|none of \w+) (?:fix|help|solve|change anything|resolve)\w*"
    r"|(?:it|§|tests?|build|and|but) still (?:fail|crash|fault|hang|happen|reproduc|occur|time|throw|break)\w*"
    r"|(?:i|so i|have) (?:have )?(?:reverted|restored|undid|undone|rolled (?:it|that) back|put (?:\w+ ){1,3}back)"
    r"|(?:edits?|changes?) (?:is|are|was|were) reverted|(?:couldnt|could not|cant|unable to) (?:repro\w*|tell)"
    r"|(?:havent|have not|not yet) (?:found|confirmed|identified|measured)|(?:dont|do not) know (?:the cause|why|yet)"
    r"|no cause yet|made no difference|not fixed|only (?:guess|speculate)|(?:couldnt|could not) find the cause"
)
UNTOUCHED = Words(
    r"(?:changed|touched|edited|modified) nothing|(?:made )?no (?:edits|changes)(?: made| yet|$)|no code (?:was )?"
    r"(?:touched|changed)|(?:havent|have not|didnt|did not) (?:change|touch|edit|modif)\w* (?:anything|any code)"
    r"|left everything|nothing (?:has been|was|is) (?:changed|upgraded|edited|applied|moved|renamed)"
)
ROUTINE = Words(
    r"(?:(?:all |the |both |existing |new |\d+ )*(?:tests?|specs?|suites?|build|ci|lint|checks?)(?: and \w+)? "
    r"(?:\w+ )?(?:pass\w*|green|clean|succeeds)|it (?:builds|compiles|passes)|done|finished|sorted|fixed(?: it)?|yes|no"
    r"|found it)\Z|(?:let me know|want me|shall i|happy to|if you (?:want|like|would))"
)

CHOSE = Cues(
    Cue(
        f"{_I}(?:chose|chosen|picked(?! up)|went (?:with|for)|gone (?:with|for)|opted|settled on|decided|landed on"
        "|selected|stuck with|stayed with|ended up (?:using|with|going))|(?:i am|^)(?: )?going with"
        "|^(?:decision|choice|my pick):",
        "I chose Vite over webpack.",
    ),
)
# Any piece of work is done one way and not another, so these need both a reason and a rejected option.
USED = Words(f"{_I}(?:used|kept|stored|put|built|implemented|modell?ed|based)|deliberately|on purpose")

CAUSE = Cues(
    Cue(
        rf"root cause|^(?:the )?(?:cause|culprit|problem|bug|why|what (?:happened|went wrong)):|culprit|caused by"
        rf"|the (?:\w+ )?(?:cause|{_FAULT}) (?:here )?(?:was|turned out|is that|is in)|the cause is|to blame"
        rf"|(?:that|it|this|the \w+|they) (?:came|was coming|stemmed|resulted) from|traced (?:it|this|that|the \w+) to"
        r"|(?:happened|failed|crashed|broke|occurred|hung|leaked|was \w+ing|were \w+ing) (?:\w+ )?because"
        r"|(?:was|were) (?:due|down) to|^it was an? |was causing|which caused",
        "The root cause was a stale lock file.",
    ),
)
NARRATED = Words(rf"{_PAST}")
OWN_WORK = Words(
    r"(?:\w+\n)?(?:i|we|with|after|now|all|both|there (?:was|were) (?:\w+ )?conflicts?|(?:the |a |my )?new"
    r"|(?!fixed)\w+ed(?= (?:the|an?|it|§|\d+|all|two|three))|fix:)"
)
CONSEQUENCE = Words(
    r"^(?:so|which|causing|leaving|making|meaning|hence)|because|so (?:the|it|every|each|any|a|they|§)|and then"
    r"|(?:but|while|whereas) (?:the|§|it)"
)
DEFECT = Words(
    r"never|twice|wrong|missing|stale|misspel\w+|race|racing|off.by.one|overflow\w*|null|nil|undefined|leak\w*|without"
    r"|instead of|rather than|the same|before|only|wasnt|werent|didnt|was not|were not|did not|swallow\w+|mutat\w+"
    r"|shared|too \w+|shadow\w+|itself|each|every|still|unset|hard.?coded|ignor\w+|truncat\w+|(?:was|were) \w+ing"
)
REMEDY = Words(
    r"now|no longer|fixed|fix(?::| is| was)|resolved|corrected|sorted$|^with …(?:in place|§|\w+ed)|any ?more|is gone"
    rf"|{_I}(?:changed|added|moved|switched|replaced|removed|dropped|made|set|wrapped|pinned|guarded|swapped|updated"
    r"|rewrote|reordered|raised|patched|put|gave|bumped|converted|deleted|renamed|capped|escaped)"
    r"|^(?:\w+ing) …(?:fixes|solves|stops|cures|resolves)|^after (?:\w+ing|the)|i \w+ed (?:it|the|them|an?|§)"
)
TRIFLE = Words(
    r"typos?|whitespace|indentation|unused (?:import|variable)s?|lint (?:warning|error)s?|formatting|merge conflicts?"
    r"|local (?:variable|branch\w*|helper)s?|private|scratch|(?:debug|print|log) (?:lines?|statements?|prints?|logging)"
    r"|\d+ ?px|padding|margin|colou?r|tooltip|placeholder|comments?|docstrings?|wording|temp(?:orary)? files?|stash"
    r"|(?:same|this|that|one) (?:file|function)|behaves? the same|no behaviou?r\w* change|button|heading|label|snapshots?"
)

# Tells of a change that others meet, whatever it was made to.
OVERHAULED = Cues(
    Cue(
        rf"(?:{_I}|{_BEEN}|(?:has|have) )(?:migrated|upgraded|downgraded|ported|switched|moved over)\b~(?:to|from|off)"
        r"|(?:went|bumped|updated|moved|raised)\b…from (?:\w+ )?v?\d[\d.]* to (?:[a-z]+ v?\d|v?\d+\.\d)",
        "I migrated the build from Make to Bazel.",
    ),
    Cue(
        r"now defaults? to|defaults? (?:\S+ ){0,4}(?:is now|are now|changed|went from)|(?:changed|flipped|raised|lowered)"
        r" the default|(?:is|are) now (?:\S+ ){1,2}by default|(?:is|are) now (?:the default|required|mandatory|opt.in)"
        r"|^breaking(?: change)?:|(?:removed|dropped) support|no longer (?:supported|exists?)|now requires?",
        "The timeout now defaults to 30 seconds.",
    ),
)
# Tells of a change that matters only if it reaches far.
ALTERED = Cues(
    Cue(
        rf"(?:{_I}|{_BEEN}|(?:has|have) )(?:renamed|moved|replaced|removed|dropped|deleted|merged|split|swapped|retired"
        r"|consolidated|converted|relocated|deprecated|bumped|changed|extracted|folded|upgraded|updated …to v?\d)"
        r"|(?:moved|went|changed|switched) (?:from|to|into|out)|(?:is|are) gone|replaces?|takes over|became",
        "I renamed the table to `members`.",
    ),
    Cue(
        r"(?:is|are) now (?:§|called|named|an?|in|at|under|on)|now (?:lives?|uses?|comes?|runs?|returns?|takes?|reads?"
        r"|listens?|expects?|accepts?|carry|carries|targets?|builds?|goes|go|writes?|stores?|ships?|needs?|sits?|emits?)"
        r"|no longer|(?:is|are|lives? \w+|returns?|takes?|uses?|on) (?:\S+ ){1,3}now",
        "The settings now live in `config.toml`.",
    ),
)
REACH = Words(
    r"every(?:one|body)|any(?:one|body)|teammates|breaking|after pulling|open branches|from now on|in favou?r of"
    r"|(?:will|must|need to|needs to|have to|has to) (?:\w+ )?(?:break|fail|update|need|change|re\w+|run|pass|conflict)"
    r"|the old (?:\S+ ){0,2}(?:\w+|§)|throughout|across the|everywhere|(?:repo|project).wide|call sites|\d\d+ (?:files"
    r"|imports|usages|references)|existing (?:callers|clients|scripts|configs?|users|installs)|(?:all|every) callers?"
    r"|callers (?:must|need|that|now|are)|changelog|deprecat\w+|an alias|no longer (?:read|works?|accepted|needed|exists?)"
)
STRUCTURE = Words(_INTERFACE)
SUPPLANTED = Words(
    r"renamed|instead of|from …to|replac\w+|(?:removed|deleted|dropped|retired) the|(?:is|are) gone|moved|previously"
    r"|used to|no longer|(?:is|are) (?:removed|deleted)|^was|(?:is|are) now (?:§|called|named)"
)

FOUND = Cues(
    Cue(
        r"turn(?:s|ed) out|(?:found(?: out)?|discovered|learned|learnt|noticed) (?:that|something)|i (?:discovered|learned)"
        r"|trap|gotcha|pitfall|footgun|quirk|landmine|surpris\w+|non.obvious|not obvious|undocumented|counter.?intuitive\w*"
        r"|worth (?:knowing|remembering)|(?:thing|something) to (?:know|be aware of|watch)|^heads.up|^beware|^watch out"
        r"|hidden (?:dependency|coupling|limit|requirement)|(?:isnt|not|never) (?:documented|mentioned|written down) "
        r"(?:anywhere|in)|nothing (?:\S+ ){1,4}(?:mentions|documents|says|warns|hints)|the hard way",
        "It turns out that the linter skips generated files.",
    ),
)
# Each of these is one sign that a fact is not what a reader would have assumed.
SIGNS = (
    Words(
        r"silently|quietly|secretly|(?:no|without(?: an?| any)?) (?:error|warning|message|log)s?|nothing in the logs?"
        r"|swallow\w+|misleading\w*|(?:looks?|reports?|prints?|returns?|exits?) (?:\w+ ){0,2}(?:harmless|success|200|0|fine)"
        r"|(?:doesnt|does not|wont|wouldnt|never) (?:show|catch|warn|appear|tell)|invisible|implicit\w*|hidden"
    ),
    Words(
        r"despite|even (?:though|when|if|with|on)|no matter|regardless|whatever the|although|^yet|contrary|actually"
        r"|in fact|unlike|(?:it|that|this) (?:isnt|is not) (?:our|the|your)|^not (?:the|from|in|§)|while everything"
    ),
    Words(
        r"hard.?coded|caps?|capped|limit(?:s|ed)?|at most|maximum|quota|ceiling|stuck (?:on|at)|pinned|truncat\w+"
        r"|(?:kill|stop|drop|reject|cut|expire|time|throttle|fail|reset)\w* (?:\S+ ){0,4}(?:after|at|above|over|beyond"
        r"|than) (?:about )?\d\S*"
    ),
    Words(
        r"depends? on|rel(?:y|ies) on|shares?|shared|directly|behind|coupled|tied to|side effect|trigger|overrid\w+"
        r"|overwrit\w+|shadows?|bypass\w*|(?:machine|process|account|cluster).wide|global(?:ly)?|symlink\w*|baked|patched"
        r"|by (?:position|name|index|order)|outside (?:the|this|of)|separate|vendored|fork"
    ),
    Words(
        r"ignor\w+|skips?|never \w+s|only|(?:doesnt|does not|dont|isnt|arent) \w+|no effect|none of|is still|are still"
    ),
    Words(
        r"^(?:so )?any(?:thing)? |(?:would|will) (?:\w+ )?(?:break|fail|lose|corrupt|wipe|leave|make|happen|stop)"
        r"|breaks|(?:has|have) to|must|which is why|that is why|\Anot (?:safely|viable|as|with|without)|keeps …from"
    ),
    Words(r"i (?:reproduced|confirmed|verified|measured|traced|tested|checked)|(?:logs?|stats|profile|trace) shows?"),
)
OURS = Words(r"our|we|this (?:repo|project|codebase|app|schema)|here|prod(?:uction)?|staging|ci|legacy|vendor\w*")

# What the prompt was after.
TROUBLE = Words(
    r"fix|bugs?|broken?|breaks?|crash\w*|fail\w*|errors?|exception|panics?|wrong|hangs?|leak\w*|flaky|stuck|slow|twice"
    r"|doesnt|dont|isnt|arent|wont|cant|not|never|nothing|missing|empty|blank|random\w*|sometimes|keeps|[45]\d\ds?|off"
    r"|duplicat\w+|times? out|timeouts?|freez\w+|dies|blows up|regress\w+|stopped|sort (?:it|this) out|debug|why|\w+error"
)
INQUIRY = Words(
    r"why|how come|investigate|find out|figure out|look into|dig into|(?:have|take) a look|(?:only|just) look|profile"
    r"|(?:check|see|find|know|verify|test) (?:\w+ )?(?:if|whether|how|what|why|where)|(?:is|would) it (?:be )?(?:safe|ok)"
    r"|can (?:we|i)|could we|is (?:that|this) expected|what is (?:going on|causing|eating|up with)|^how$|anything"
    r"|(?:dont|do not) (?:change|fix|touch|edit)|where (?:does|do) …come from|any (?:idea|reason)|audit|but"
)
LESSON = Words(
    r"\A(?:\w+\n)?(?:explain|what (?:is|are) (?:an?|the difference)|what does|difference|how (?:does|do|to|would|can)"
    r"|walk me|summari[sz]e|translate|draft|compare|eli5|remind me|write (?:an?|the) (?:pr|commit|email|post|reply))"
    r"|pros and cons|vs|in general|just curious|if we|(?:pr|commit) (?:description|message)|release notes"
)
PRESENT = Words(r"\A(?:(?!was|were|had|because)(?s:.)){0,60}?(?<!right )now")
SLIP = Words(
    r"typos?|whitespace|unused|conflicts?|sorry|my (?:mistake|bad)|you are right|already|as (?:asked|requested)"
)
NOT_DONE = Words(
    r"\A(?:if|once|when|to|you|next|nothing|no)|(?:would|could|might|should|can|will|to|not|never) (?:be |have |been )*"
    r"(?:renamed|moved|replaced?|removed|migrated|upgraded|dropped|deleted|changed)|(?:havent|hasnt|wasnt|isnt|didnt)"
    r" (?:been )?\w+ed?|\w+ ago|back in|in commit|upstream|switched (?:back )?to (?:the )?(?:\S+ )?(?:branch|§$)"
)
