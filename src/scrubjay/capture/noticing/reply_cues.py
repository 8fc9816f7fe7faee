"""How an agent reports a choice, a fix, a change or a finding."""

from scrubjay.capture.remember.language import Cue, Cues, Words

_I = "(?:^|(?:i|we) (?:have )?(?:also |then |just |therefore )?)"
_BEEN = "(?:is|are|was|were|been) (?:now |all |fully |also )?"
_FAULT = "(?:bug|problem|issue|failure|crash|error|leak|hang|race|flake|flakiness|regression|slowdown|deadlock|reason)"
_PAST = (
    "(?:was|were|wasnt|werent|had|hadnt|did|didnt|couldnt|got|ran|wrote|kept|held|sent|took|made|left|lost|threw|began"
    "|came|went|built|gave|saw|fell|broke|caught|hid|meant|won|used to)"
)
# With a subject before it and no "is" between, a word in -ed is a verb in the past, not a participle.
_SUBJECT = r"^(?!(?:i|so|with|using|based|\w+ed)\b)[\w§]+"
_NOT_BEING = r"(?:[^\S\n](?!(?:is|are|be|been|now|gets?|has|have|with|and|stays?|no)\b)\S+){0,5}?"
_INTERFACE = (
    r"(?:endpoints?|routes?|api|tables?|columns?|schema|env(?:ironment)? var\w*|variables|flags?|options?|settings?"
    r"|config\w*|commands?|subcommand|scripts?|packages?|modules?|crates?|dependenc\w+|librar\w+|director\w+|folders?"
    r"|services?|ports?|keys|fields?|support|ci|dockerfile|images?|lockfile|toolchain|runtime|signature|targets?|queue"
    r"|call sites|callers|clients|consumers|imports|workflows?|pipeline|database|bucket|format|responses?|cli|sdk)"
)

GUESSED = Words(
    r"(?:might|may)(?! not)|could (?:be|also|well|have|try)|(?:we|you|i) could|maybe|perhaps|probably|possibly"
    r"|possible|likely|presumably|apparently|seems?|hunch"
    r"|appears? to|^(?:it |this |that )?looks like|guess|suspect|speculat\w+|i (?:think|believe|assume)|in theory"
    r"|not sure|unconfirmed"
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
        f"{_I}(?:chose|chosen|picked(?! up| \\S+ onto)|went (?:with|for)|gone (?:with|for)|opted|settled on"
        "|decided|landed on"
        "|selected|preferred|favou?red|stuck with|stayed with|ended up (?:using|with|going))|(?:i am|^)(?: )?going with"
        "|^(?:decision|choice|my pick):",
        "I chose Vite over webpack.",
    ),
)
# Any piece of work is done one way and not another, so these need both a reason and a rejected option.
USED = Words(f"{_I}(?:used|kept|stored|put|built|implemented|modell?ed|based)|deliberately|on purpose")

# Where the choice was left to the agent, a comparison is enough.
COMPARED = Words(r"would (?:be|have|add|need|mean|pull|bring)|overkill|because|since|rather than|instead of|unlike")
WEIGHED = Words(r"i (?:also )?(?:considered|ruled out|rejected|passed on|decided against|looked at|weighed)\b~but")

CAUSE = Cues(
    Cue(
        rf"root cause|^(?:the )?(?:cause|culprit|problem|bug|why|what (?:happened|went wrong)):|culprit|caused by"
        rf"|the (?:\w+ )?(?:cause|{_FAULT}) (?:here )?(?:was|turned out|is that|is in)|the cause is|to blame"
        rf"|(?:that|it|this|the \w+|they) (?:came|was coming|stemmed|resulted) from|traced (?:it|this|that|the \w+) to"
        r"|(?:happened|failed|crashed|broke|occurred|hung|leaked|was \w+ing|were \w+ing) (?:\w+ )?because"
        r"|(?:was|were) (?:due|down) to|\Ait was (?:an?|the|§)|was causing|which caused"
        r"|\A(?:it is an?|classic|this was an?) (?:\w+ )?(?:race|deadlock|leak|overflow|off.by.one|\w+ (?:bug|issue))",
        "The root cause was a stale lock file.",
    ),
)
NARRATED = Words(rf"(?<=[\w§][^\S\n]){_PAST}|{_SUBJECT}{_NOT_BEING}[^\S\n][\w-]{{2,}}[^\We]ed(?!$)")
OWN_WORK = Words(
    r"(?:\w+\n)?(?:i|with|after|now|all|both|there (?:was|were) (?:\w+ )?conflicts?|(?:the |a |my )?new"
    r"|(?!fixed)\w+ed(?= (?:the|an?|it|§|\d+|all|two|three))|fix:|fixed by|there were \d+)"
)
CONSEQUENCE = Words(
    r"^(?:so|which|causing|leaving|making|meaning|hence|\w{3,}ing (?:the|an?|it|every))|because"
    r"|so (?:the|it|every|each|any|a|they|§)|and then"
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
    r"|^(?:\w+ing) …(?:fixes|solves|stops|cures|resolves|sorts)|^after (?:\w+ing|the)|i \w+ed (?:it|the|them|an?|§)"
    r"|^i (?!can|will|would|have not|havent|think|see|am|need|dont|didnt|found|could|ran|re\w*ran)\w+ (?:the|it|an?|§)"
)
SOLVED = Words(
    r"\A(?:found it|fixed|sorted|got it|tracked it down)|regression test|failed before|(?:fixes|solves) (?:it|that)"
)
WORKS = Words(
    r"(?:new|regression) (?:\S+ )?test|(?:runs|tests?|specs?|all) (?:\w+ )?(?:pass\w*|green|\w+ed)|stay(?:s|ed)"
    r"|^i tested|\d\d+ \w+|goes through"
    r"|(?:works|loads|renders|succeeds|passes)(?: again| correctly|$)|as expected|verified|confirmed"
)
TRIFLE = Words(
    r"typos?|whitespace|indentation|unused (?:import|variable|function|helper)s?|dead code"
    r"|lint (?:warning|error)s?|formatting|merge conflicts?"
    r"|local (?:variable|branch\w*|helper)s?|private|scratch|(?:debug|print|log) (?:lines?|statements?|prints?|logging)"
    r"|\d+ ?px|padding|margin|colou?r|tooltip|placeholder|comments?|docstrings?|wording|temp(?:orary)? files?|stash"
    r"|(?:same|this|that|one) (?:file|function)|behaves? the same|no behaviou?r\w* change|button|heading"
    r"|label|snapshots?"
)

# Tells of a change that others meet, whatever it was made to.
OVERHAULED = Cues(
    Cue(
        rf"(?:{_I}|{_BEEN}|(?:has|have) )(?:migrated|upgraded|downgraded|ported|switched|moved over)"
        r"\b…\b(?:to|from|off)"
        r"|(?:went|bumped|updated|moved|raised)\b…from (?:\w+ )?v?\d[\d.]* to (?:[a-z]+ v?\d|v?\d+\.\d)"
        r"|(?:up|down) from v?\d+\.\d|(?:is|are) (?:now )?on \w+ v?\d[\d.]* now|(?:is|are) now on \w+ v?\d",
        "I migrated the build from Make to Bazel.",
    ),
    Cue(
        r"now defaults? to|defaults? (?:\S+ ){0,4}(?:is now|are now|changed|went from)"
        r"|(?:changed|flipped|raised|lowered)"
        r" the default|now (?:\S+ ){1,4}by default|(?:is|are) now (?:the default|required|mandatory|opt.in)"
        r"|^breaking:|(?<!no )(?<!not a )breaking change|(?:removed|dropped) support"
        r"|no longer (?:supported|exists?)|now requires?",
        "The timeout now defaults to 30 seconds.",
    ),
)
# Tells of a change that matters only if it reaches far.
ALTERED = Cues(
    Cue(
        rf"(?:{_I}|{_BEEN}|(?:has|have) )(?:renamed|moved|replaced|removed|dropped|deleted|merged|split|swapped|retired"
        r"|consolidated|converted|relocated|deprecated|bumped|changed|extracted|folded|upgraded|updated …to v?\d)"
        r"|(?:moved|went|changed|switched) (?:from|to|into|out)|(?:is|are) gone|replaces|takes over|became",
        "I renamed the table to `members`.",
    ),
    Cue(
        r"(?:is|are) now (?:§|called|named|an?|in|at|under|on)|now (?:lives?|uses?|comes?|runs?|returns?|takes?|reads?"
        r"|listens?|expects?|accepts?|carry|carries|targets?|builds?|goes|go|writes?|stores?|ships?|needs?"
        r"|sits?|emits?)"
        r"|no longer|(?:is|are|lives? \w+|returns?|takes?|uses?|on) (?:\S+ ){1,3}now|instead of|rather than"
        r"|used to|^was|by default"
        r"|now (?!show|display|pass|work|render|appear|look|log|is|was|this|say|cover)\w+s",
        "The settings now live in `config.toml`.",
    ),
)
REACH = Words(
    r"every(?:one|body)|any(?:one|body)|teammates|breaking|after pulling|open branches|from now on|in favou?r of"
    r"|(?<!you )(?<!you will )(?:will|must|needs? to|ha(?:ve|s) to) (?:\w+ )?(?:break|fail|update|need|change"
    r"|re(?!start|load|fresh)\w+|run|pass|conflict"
    r"|set|adapt|switch|use|send|parse|install)"
    r"|the old (?:\S+ ){0,2}(?:\w+|§)|throughout|across the|everywhere|(?:repo|project).wide|call sites|\d\d+ (?:files"
    r"|imports|usages|references)|existing (?:callers|clients|clones|scripts|configs?|users|installs)"
    r"|update (?:any|your)|"
    r"(?:all|every) callers?"
    r"|callers (?:must|need|that|now|are)|changelog|deprecat\w+|an alias"
    r"|no longer (?:read|works?|accepted|needed|exists?)"
)
STRUCTURE = Words(_INTERFACE)
SUPPLANTED = Words(
    r"renamed|instead of|from …to|replac\w+|(?:removed|deleted|dropped|retired) the|(?:is|are) gone|moved|previously"
    r"|used to|no longer|(?:is|are) (?:removed|deleted)|^was|(?:is|are) now (?:§|called|named)"
)

FOUND = Cues(
    Cue(
        r"turn(?:s|ed) out|(?:found(?: out)?|discovered|learned|learnt|noticed) (?:that|something)"
        r"|i (?:discovered|learned)"
        r"|trap|gotcha|pitfall|footgun|quirk|landmine|surpris\w+|non.obvious|not obvious|undocumented"
        r"|counter.?intuitive\w*"
        r"|worth (?:knowing|remembering)|(?:thing|something) to (?:know|be aware of|watch)|^heads.up|^beware|^watch out"
        r"|(?:thing|snag|wrinkle|catch|oddity) i (?:ran into|hit|found|noticed)|\Aone (?:catch|snag|wrinkle|oddity)"
        r"|^be (?:aware|careful)|for future reference|good to know|unexpectedly"
        r"|hidden (?:dependency|coupling|limit|requirement)|(?:isnt|not|never) (?:documented|mentioned|written down) "
        r"(?:anywhere|in)|nothing (?:\S+ ){1,4}(?:mentions|documents|says|warns|hints)|the hard way",
        "It turns out that the linter skips generated files.",
    ),
)
REMARKED = Words(
    r"^(?:note|worth noting|important|by the way|incidentally)(?: that|:|$)|caveat|i (?:also )?noticed|along the way"
    r"|while (?:i was |\w+ing |there|in there)"
)
# Each of these is one sign that a fact is not what a reader would have assumed.
SIGNS = (
    Words(
        r"silently|quietly|secretly|(?:no|without(?: an?| any)?) (?:error|warning|message|notice|log)s?"
        r"|nothing in the logs?"
        r"|swallow\w+|misleading\w*|(?:looks?|reports?|prints?|returns?|exits?) (?:\w+ ){0,2}(?:harmless"
        r"|success|200|0|fine)"
        r"|(?:doesnt|does not|wont|wouldnt|never) (?:show|catch|warn|appear|tell)|nothing …(?:warns|says|tells|covers)"
        r"|easy to miss|(?:isnt|not) visible|nobody|no test|invisible|implicit\w*|hidden"
    ),
    Words(
        r"despite|even (?:when|if|with|on)|no matter|regardless|whatever|(?:al)?though|^yet|contrary|actually"
        r"|in fact|unlike|(?:it|that|this) (?:isnt|is not) (?:our|the|your)|^not (?:the|from|in|§)|while everything"
    ),
    Words(
        r"hard.?coded|caps?|capped|limit(?:s|ed)?|at most|maximum|quota|ceiling|stuck (?:on|at)|pinned|truncat\w+"
        r"|(?:kill|stop|drop|reject|cut|expire|time|throttle|fail|reset)\w* (?:\S+ ){0,4}(?:after|at|above|over|beyond"
        r"|than) (?:about )?\d\S*"
    ),
    Words(
        r"depends? on|rel(?:y|ies) on|shares?|shared|directly|behind|coupled|tied to|side effect|trigger|overrid\w+"
        r"|overwrit\w+|shadows?|bypass\w*|(?:machine|process|account|cluster).wide|global(?:ly)?|symlink\w*"
        r"|baked|patched"
        r"|by (?:position|name|index|order)|outside (?:the|this|of)|separate|vendored|fork"
    ),
    Words(
        r"ignor\w+|skip(?:s|ped)|drops|never \w+s|only|(?:doesnt|does not|dont|isnt|arent) \w+|no effect|none of"
        r"|is still|are still"
    ),
    Words(
        r"^(?:so )?any(?:thing)? |(?:would|will) (?:\w+ )?(?:break|fail|lose|corrupt|wipe|leave|make|happen|stop)"
        r"|breaks|(?:has|have) to|must|can end up|unless|which is why|that is why"
        r"|\Anot (?:safely|viable|as|with|without|past|beyond|until)|keeps …from"
    ),
    Words(
        r"every (?:\w+ )?(?:deploy|build|run|commit|request|restart|start|boot|insert|save)|regenerat\w+|wiped|its own"
    ),
    Words(r"(?:docs?|config|readme|name) (?:claims?|says?|suggests?)|(?:isnt|not) in (?:the|their|its) docs"),
    Words(r"vendors?|third.party|upstream|their|allow.?list|firewall|sidecar|cron|legacy|crashes (?:on|with)"),
    REMARKED,
    Words(r"i (?:reproduced|confirmed|verified|measured|traced|tested|checked)|(?:logs?|stats|profile|trace) shows?"),
)
OURS = Words(r"^the|our|we|your|this (?:repo|project|codebase|app)|the repo|here|prod(?:uction)?|staging|ci|legacy")
MISHAP = Words(
    r"i was \w+ing|i had|at first|my (?:own|mistake|fixtures?|tests?|first|edit|change)|i re.?ran|a re.?run|transient"
)

# What the prompt was after.
TROUBLE = Words(
    r"fix|bugs?|broken?|breaks?|crash\w*|fail\w*|errors?|exception|panics?|wrong|hangs?|leak\w*|flaky|stuck|slow|twice"
    r"|doesnt|(?<=\w[^\S\n])dont|isnt|arent|wont|cant|not|never|nothing|(?:is|are) (?:missing|empty|blank)|random\w*"
    r"|sometimes|keeps|[45]\d\ds?|(?:is|are) off|duplicat\w+|times? out|timeouts?|freez\w+|dies|blows up|regress\w+"
    r"|stopped|sort (?:it|this) out|debug|why|\w+error|nan|segfault\w*|deadlock\w*|resets|weird|corrupt\w*|garbled"
)
INQUIRY = Words(
    r"why|how come|investigate|find out|figure out|look into|dig into|(?:have|take) a look|(?:only|just) look|profile"
    r"|(?:check|see|find|know|verify|test) (?:\w+ )?(?:if|whether|how|what|why|where)"
    r"|(?:is|would) it (?:be )?(?:safe|ok)"
    r"|can (?:we|i)|could we|is (?:that|this) expected|what is (?:going on|causing|eating|up with)|^how$|anything"
    r"|(?:dont|do not) (?:change|fix|touch|edit)|where (?:does|do) …come from|any (?:idea|reason)|audit|but"
    "|what you find|how many more|does …(?:read|use|call|depend)|how does|what happens|tell me"
)
LESSON = Words(
    r"\A(?:\w+\n)?(?:explain|what (?:is|are) (?:an?|the difference)|what does|difference|how (?:does|do|to|would|can)"
    r"|walk me|summari[sz]e|translate|draft|compare|eli5|remind me|write (?:an?|the) (?:pr|commit|email|post|reply))"
    r"|pros and cons|vs|usually|should (?:we|i)|in general|just curious|(?:^|what |break )if we"
    r"|(?:pr|commit) (?:description|message)|release notes"
    r"|what (?:has |have you |did you |did we )?(?:changed?|happened|do|done)(?= (?:on|in|since|so|this|last)|$)|recap"
)
LOOKUP = Words(
    r"\A(?:where|which|who|how (?:big|long)|how many …(?:are|is|do we have)|(?:is|are|did|has) the …(?:\w+ed|up|done))"
)
ABOUT_HERE = Words(r"\Ahow (?:does|do|is|are) (?:our|we|the …(?:here|in this \w+))")
WANTS = Words(r"needs?|want|would like|should|lets|\A(?:\w+ ){1,3}please$|tests? for|todo|next|ticket|continue")
REWORK = Words(
    r"migrat(?:e|ing)|upgrad\w+|renam\w+|swap|get rid of|get (?:us )?off|port|retire|deprecate|unify"
    r"|consolidate|rip out"
    r"|(?:switch|move) (?:us|everything|over|the (?:whole|project|repo|app|build))|(?:switch|move|convert) …from …to"
)
DELEGATES = Words(r"you (?:decide|pick|choose)|your (?:call|choice)|up to you|whichever|whatever|^pick|^choose|somehow")
PRESENT = Words(r"\A(?:(?!was|were|had|because)(?s:.)){0,60}?(?<!right )now")
SLIP = Words(
    r"so i|typos?|whitespace|unused|conflicts?|sorry|my (?:mistake|bad)|you are right|already (?:there|done|in)"
    r"|as (?:asked|requested)"
    "|which i|import order|lint\\w*"
)
NO_CAUSE = Words(f"{GUESSED.pattern}|{MISHAP.pattern}")
MENDED = Words(
    r"(?<!right )(?<!for )now|fix(?:es|ed|:)|no longer|^i (?:changed|switched|replaced|moved|corrected|made)"
)
NOT_DONE = Words(
    r"\A(?:if|once|when|to|you|next|nothing|no)|(?:would|could|might|should|can|will|to|not|never) (?:be |have |been )*"
    r"(?:renamed|moved|replaced?|removed|migrated|upgraded|dropped|deleted|changed)|(?:havent|hasnt|wasnt|isnt|didnt)"
    r" (?:been )?\w+ed?|\w+ ago|from (\d+\.\d+)\.\d+ to \1\.|back in|in commit|upstream"
    r"|switched (?:back )?to (?:the )?(?:\S+ )?(?:branch|§$|§ from)|reseed\w*|your local|process"
)
