"""How a developer settles something, states a liking, or puts the record straight."""

from scrubjay.capture.remember.english_words import BARE_VERB, VERB
from scrubjay.capture.remember.language import Cue, Cues, Words

_WE = r"(?:we|i|team|everyone|me and (?:\w+ ){0,3}\w+)"
_EASE = "(?:(?:just|now|also|all|finally|officially|definitely|already|both|really|still|simply) )?"
_WILL = f"(?:(?:we|i) (?:will|are going to|am going to|shall)|lets|let us) {_EASE}"
# A decision that only points at something is read with the reply before it.
_THING = (
    r"(?!(?:it|that|this|those|these|them|yours?|option|what|whatever|going|an eye|track|up|in|off|by|you)\b"
    r"|[a-d1-9]$|the (?:first|second|third|last|other|former|latter|next)\b)\S+"
)
_RECORD = (
    r"(?:docs?|documentation|readme|wiki|comments?|docstring|notes?|memory|memories|diagram|spec|runbook|guide|handbook"
    r"|adr|changelog|ticket|dictionary|glossary|confluence|page|summary|plan|info|information|assumption|\w+\.md)s?"
)
_UNTRUE = (
    "(?:wrong|stale|outdated|out.of.date|out.dated|obsolete|incorrect|inaccurate|mistaken|misleading|lying|a lie"
    "|backwards|old|ancient|a leftover|history|(?:not|no longer) (?:quite |really )?(?:true|right|correct"
    "|accurate|current"
    "|the case|up to date|valid|how))"
)
_AGO = r"(?:(?:ages|years?|months?|weeks?|a while|long|sprints?) (?:ago|back)|last (?:year|month|quarter|sprint|\w+er))"
_AUXILIARY = "(?:(?:is|are|was|were|do|does|did|has|have)(?:nt| not)|cant|wont)"
_OUTPUT = (
    "(?:answers|replies|responses|explanations|summaries|recaps?|commits|commit messages|prs|diffs|comments|emojis?"
    "|docstrings|bullet points|apologies|preambles?|questions)"
)

DECIDED = Cues(
    Cue(
        f"{_WE} (?:have |has |had )?{_EASE}(?:decided|agreed|settled|opted|voted|landed|standardi[sz]ed|chose|chosen"
        "|picked(?! up)|committed to|ruled out|rejected|went with|ended up (?:choosing|picking|going))"
        "(?! (?:i|with you|what|whether|which|yet|the wrong|it)\\b)|signed off(?::| on)|(?:green.?lit|approved)(?: …)?:"
        "|(?:it is|it was|has been|that is) (?:decided|settled|agreed|final|official)"
        "|^as (?:agreed|decided)(?: (?:in|at|with|on) …)?:|^as (?:agreed|decided) (?:in|at|with)",
        "We agreed that tokens last an hour.",
    ),
    Cue(
        r"^(?:(?:final|the|our|my|team|design|architecture|product|scope|executive|tech) )*(?:decision|verdict"
        r"|call|ruling)"
        r"(?: (?:on|for|from|about) …)?(?::| is(?! (?:fail|\w+ing|not|still|up|yours|slow))| (?:made|taken))"
        r"|^(?:decided|settled|agreed)(?::| on| to| that| against)|^(?:decided|settled)$"
        r"|final (?:answer|decision|call)|(?:made|make) (?:a|the|my|our) (?:call|decision|choice)(?=:|$| on)"
        r"|made up (?:my|our) minds?|(?:is|are) (?:settled|decided|locked in)(?! by)"
        r"|end of (?:\w+ )?(?:discussion|debate|story)|^lock(?:ing)? it in"
        r"|not up for (?:debate|discussion)|case closed",
        "Decision: one database for each tenant.",
    ),
    Cue(
        f"(?:(?:we are|i am) {_EASE}|^)(?:going (?:with|for)|sticking (?:with|to)|staying (?:on|with)|settling on"
        f"|standardi[sz]ing on|committing to|opting for) {_THING}"
        f"|(?:{_WILL}|^we |(?<=\\w )we )(?:go (?:with|for)|stick (?:with|to)|stay (?:on|with)|settle on"
        f"|standardi[sz]e|adopt|commit to) {_THING}",
        "We're going with Postgres.",
    ),
    Cue(
        f"we are {_EASE}(?:dropping|keeping|cutting|killing|ditching|scrapping|adopting|retiring|sunsetting|deprecating"
        "|abandoning|freezing|choosing|picking|phasing out|(?:switching|moving|migrating)(?: \\S+){0,4} (?:to|off|away)"
        f"|going (?:all.in|\\w+.(?:only|first))) (?!(?:\\w+ )?(?:requests|packets|frames|messages|events)\\b){_THING}",
        "We are dropping Python 3.8.",
    ),
    Cue(
        "we (?:are not going to|will not|wont|will never|are not|arent|are no longer|will no longer) (?:be )?"
        f"(?:support|do|build|us|shipp?|offer|add|adopt|migrat|mov|maintain|upgrad|switch|rewrit)(?:e|ing)? {_THING}"
        "|(?:support|feature|mode) is (?:out|dropped|dead)$|^(?!it)(?:\\S+ ){1,3}is (?:cut|scrapped|shelved)$"
        "|(?<=\\n)\\w+ is out$|(?:ships|launches|goes out) without"
        "|(?:is|are) (?:officially |now )?(?:out of scope|off the table|off the roadmap|cut from|a non.goal)",
        "We won't support Internet Explorer.",
    ),
    Cue(
        f"we (?:will|are going to) {_EASE}(?:only )?(?:use|keep|drop|store|support|host|ship|deploy|release|version"
        f"|require|target|switch|move|license|self.host|pin|publish|be using) {_THING}",
        "We'll store times in UTC.",
    ),
    Cue(
        "(?:^|and )(?!it|that|he|she|who)\\w+ wins$|(?:the )?winner is|is the (?:winner|way to go|one we)"
        "|we (?:commit to|(?:switch|move|migrate)"
        " (?:the whole|all|every\\w*|to))|^(?:the )?(?:plan|direction|policy|strategy) is (?:now|final|set)",
        "The numbers are in and DuckDB wins.",
    ),
    Cue(
        r"^(?!(?:that|there|here|what|how|as|where|why|whatever|if|sure)\b)(?:\S+ )?(?<!s )(?<!as )\S+ it is(?: then)?$"
        r"(?<!\nit is)"
        r"(?<!\bas it is)(?<!what it is)(?<!how it is)(?<!way it is)(?<!where it is)",
        "Right, Kafka it is.",
    ),
)
# What follows one of these is the outcome.
DELIBERATED = Cues(
    Cue(
        "(?:talked|discussed|thought|went|hashed) (?:it|this|that|things) (?:over|through|out)|slept on it"
        "|^(?:i |we )?(?:have )?(?:thought about (?:it|this)|(?:talked|spoke|discussed|checked|met|synced)(?: \\w+)? "
        "(?:with|to) (?!you))|^after (?:\\w+ ){0,3}(?:discussion|thought|meeting|call|review|thinking|talking|weighing)"
        "|enough (?:back and forth|debat\\w+|discuss\\w+|bikeshedding|dithering)|decision time"
        "|lets (?:settle|decide)|to settle (?:it|this)"
        "|had a (?:\\w+ )?(?:chat|call|meeting|talk|think|discussion)"
        "|^(?:per|following|from) (?:\\w+ ){1,2}(?:meeting|retro)"
        "|^(?:outcome|result) (?:of|from) the \\w+",
        "Talked it over with legal.",
    ),
)
# These decide only where a reason, a rejected option or a wide reach comes with them.
LEANING = Cues(
    Cue(f"^go (?:with|for) {_THING}|^stick (?:with|to) {_THING}|^we use {_THING}", "Go with Vite."),
    Cue(f"{_WILL}(?:use|keep|drop|switch|move|store|ditch|make|do|not) {_THING}", "Let's use Redis."),
    Cue(
        r"^(?:\S+ ){1,4}(?:stays?|remains?|will stay) (?!on screen)(?:on|in|as|an?|\w+ \w+ed)", "The API stays on REST."
    ),
    Cue(
        r"^(?:\S+ ){1,4}will (?:be (?:written|built|stored|hosted|kept|versioned)|use|live|run on)",
        "Jobs will use SQS.",
    ),
    Cue(f"^we (?:keep|drop|stay|skip|store|switch|take|choose|pick) (?!\\w+ing){_THING}", "We keep the monolith."),
)
WIDE = Words(
    r"everywhere|across|project.wide|for (?:all|every|good|new|the whole)|permanently|long.term|convention|standard"
    r"|in prod(?:uction)?|from (?:now|here|v?\d\S*) on|as (?:the|our) \w+|going forward|period|full stop"
)
SETTLES = Words(r"will|wont|stays?|only|all|every|not|no|(?:get|gets|are|is) \w+ed|we \w+|(?:goes|go|lives?) in|for")
SMALL = Words(
    r"loop|variable|ternary|if statement|helper|this (?:line|function|method|test|case|query)|(?<!nobody )(?<!one )here"
    "|null check|docstring|comment|(?:this|that) (?:output|one|name)|branch$"
)

PREFERRED = Cues(
    Cue(
        f"^(?:always|never) (?:ever )?{BARE_VERB}|(?:dont|do not|never) ever|\\A(?:no|dont|do not) ~^ever$"
        f"|^(?:{VERB}|i want) ~^(?:always|every (?:single )?time|no exceptions)$",
        "Never amend my commits.",
    ),
    Cue(
        r"^(?:stop|quit|no more|enough with the|i am (?:so )?(?:sick|tired) of(?: you)?) "
        r"(?!(?:every|any|some|no)thing|\w+ing (?:on|it|that|this|now)\b|running)\w{2,}ing"
        f"|^(?:no more|enough with the|(?:stop|cut it out) with the|cut the) …{_OUTPUT}"
        "|^you (?:dont|do not|never) (?:need|have) to (?:ask|check with|keep|apologi[sz]e|tell me)",
        "Stop adding docstrings to private functions.",
    ),
    Cue(
        "i (?:(?:really|much|just|absolutely|strongly|generally|usually|always|personally|do|kinda) )*"
        "(?:prefer|hate|dislike|detest|loathe|despise|cant stand|am not a (?:big )?fan of|am allergic to)"
        r" (?!(?:this|that|the|it(?! when| if)|option|yours?|myself|my life|to (?:say|ask|bother)|how"
        r"|when (?!you))\b)\S+"
        r"|^not a (?:big )?fan of (?!th(?:is|at|e)\b)|thing about me|how my brain|(?:can|could) you …\bnot ~ever$"
        r"|^i like to (?!think)\w+|(?:dont|do not) \w+ (?:so|this) (?:much|often)|(?:check with|ask) me(?: first)?$"
        r"|i (?:really )?(?:like|love|dont like|do not like|appreciate) (?:it )?(?:when|if) (?:you|code|\w+s)"
        rf"|i (?:really )?(?:like|want|need|expect) (?:my |your |all )(?:\w+ )?(?:{_OUTPUT}|code|tests|functions)"
        r"|^i (?:really )?(?:like|dont like|do not like) (?!th(?:is|at|ese|ose|e)\b|its?\b|yours?\b)(?:\w+ )?\w+s"
        "|pet peeve|personal (?:preference|taste|thing|rule)|my (?:style|preference|taste) is"
        "|(?:how|the way) i (?:like|prefer|work|want (?:it|things))|i (?:never|always) want",
        "I can't stand barrel files.",
    ),
    Cue(
        "^(?:when(?:ever)?|any ?time|every time|each time|before|after|if(?= i | in| un| you (?:are|ever))) "
        "(?:you are ever|you ever|in doubt|unsure"
        "|you are (?:unsure|not sure)|i (?:ask|say|paste|give you|tell you)"
        r"|you (?:\w+ ){1,2}(?<!the )(?:an?|any\w+|any \w+|code|me|\w+s(?<!this))\b)"
        f"~(?:^{VERB}|^i (?:want|like|expect|need)|^no|^just|dont|do not|always|never)",
        "When you open a PR, keep it as a draft.",
    ),
    Cue(
        "without (?:asking|checking with|telling|my (?:ok|approval|permission|say))|^(?:ask|check with) me before"
        "|^ask before|unless i (?:explicitly |specifically )?(?:ask|say|tell)",
        "Don't add dependencies without asking.",
    ),
    Cue(
        rf"^(?:keep|make) (?:your |all )(?:\w+ )?{_OUTPUT}|^keep {_OUTPUT} (?:short|brief|small|terse|under|to)"
        r"|^(?:\w+ )?rule(?: of thumb)?(?: for …| here)?:|^(?:talk|speak|write) to me (?:in|like|as)",
        "Keep your answers short.",
    ),
)
# These state a liking only if it is said to last.
WISHED = Words(
    f"^(?:{VERB}|no|spell|stay|default|only|less|fewer|more)|i would (?:much |really )?(?:rather|prefer)"
    r"|i (?:dont |do not )?(?:want|like|expect|need)|please|so (?:dont|use)|^\S+ (?:not|over) \S+|beats|only$"
)
LASTING = Words(
    "from (?:now|here) on|going forward|in (?:the )?future|in general|^generally|as a (?:general )?(?:rule|habit)"
    "|by default$|(?:every|any|all|future) (?:my |of my )?(?:sessions?|projects?|repos?|conversations?)|not just (?:now"
    "|here|this|today)|^always$|^ever$|^every time$|whenever you|in my code|(?:code|tests|anything) you write|a habit"
    r"|you (?:keep|always) \w+|with me$|i (?:always|never) (?:read|review|use)|^anywhere$"
    "|and always|wherever you|(?:any|every)(?:thing| \\w+) you (?:make|write|create|open|touch|add|give)|rather you"
)
ABOUT_ME = Words(
    r"for me|i am (?:an? |not an? |new |colou?r|dyslexic)|my (?:first|native) language|annoy\w+|drives? me|bugs me"
    r"|i (?:dont|do not) (?:like|need|read|trust|care)|i (?:like|find|review|read|skim|learn)"
    r"|i would (?:much )?rather"
    r"|i (?:cant|can never) (?:read|follow)|personally|makes me"
)
# Two of these together show a wish to be about the person and not the task.
PERSONAL = (
    ABOUT_ME,
    Words(
        r"(?:before|after|in|for|on|with) (?:every|any|each)|every(?:where|thing)|anything"
        r"|(?:when|before|after) you (?!are done|finish (?:it|this))|(?:when|before) \w+ing"
    ),
    Words(
        f"{_OUTPUT}|explanation|jargon|(?:simple|plain) (?:words|english|language)|readab\\w+|tone|verbose"
        "|concise|terse"
        "|(?:explain|talk|speak) to me|(?:ask|warn) me|a plan|spelling|naming|style"
    ),
)

DISPUTED = Cues(
    Cue(
        r"§ is (?:outdated|out of date)"
        rf"|{_RECORD}(?: [\w./§]+){{0,3}} (?:is|are|was) (?:\w+ )?{_UNTRUE}|{_RECORD} {_UNTRUE}"
        rf"|{_RECORD} (?:lies|(?:has|gets|got) (?:it|that|this) {_UNTRUE}|predates?|(?:is|are) from (?:before|20\d\d"
        rf"|…{_AGO})|(?:hasnt|has not|havent) been updated|(?:was|were) never updated|(?:isnt|arent) "
        rf"(?:right|accurate|current|true))|(?:outdated|stale|old|wrong|bad) (?:info|information|news|assumption)",
        "The runbook is out of date.",
    ),
    Cue(
        r"(?:ignore|disregard|forget|(?:dont|do not) (?:trust|believe|go by)) (?:what )?(?:the|that"
        rf"|your) (?:\w+ )?{_RECORD}",
        "Don't trust the diagram.",
    ),
    Cue(
        f"^(?:that|this) (?:\\w+ )?(?:is|was) (?:\\w+ )?(?:the )?{_UNTRUE}|^(?:that|this) (?:has )?changed"
        "|^(?:that|this) (?:isnt|is not) (?:\\w+ )?(?:true|right|correct|the case|how)|^that used to be"
        "|^(?:not (?:quite|true|any ?more|since|exactly|correct)|no longer true|wrong$|incorrect|outdated$|stale$)"
        "|^(?:it is )?(?:the )?other way a?round|^(?:\\w+ )?correction(?=:|$)|^to correct"
        "|you (?:are|were|have (?:got )?(?:it|that)|got (?:it|that|this)) (?:wrong|mistaken|backwards"
        "|mixing|confusing)",
        "That's no longer true.",
    ),
    Cue(
        rf"(?:not|\w+nt) ~(?:like|as) (?:you (?:said|wrote|assumed|think|thought)|(?:\w+ ){{0,2}}{_RECORD} says?)",
        "It isn't nightly like you said.",
    ),
)
CLAIMED = Words(
    r"you (?:said|wrote|mentioned|claimed|assumed|called|described|told me|(?:seem to |still )?(?:think|assume|believe)"
    r"|(?:keep|are) (?:assuming|saying|thinking|treating|calling|referring))"
    rf"|{_RECORD} (?:still )?(?:says?|said|claims?|states?|lists?|mentions?|thinks?|assumes?|talks about"
    r"|shows|refers|has)"
    "|contrary to|despite what"
)
DENIED = Words(
    f"^(?:it|they|we|that|there) (?:{_AUXILIARY}|(?:is|are) (?:not|no))|^not|^no$|^nope"
    "|but (?:it|they|we|that|actually)"
    "|^(?:it is|they are|we are|we have been)|actually|in (?:fact|reality)|no longer|any ?more|these days"
    f"|{_AGO}|{_UNTRUE}"
)
# These deny something only in answer to a statement.
CONTRADICTS = Words(
    "\\A(?:\\w+\n)?(?:no|nope|nah|careful)$|^(?:it|that|they) (?:moved|changed|got \\w+ed)"
    f"|\\A(?:\\w+\n)?(?:no )?(?:(?:it|they|we|there|that) (?:{_AUXILIARY}|(?:is|are) not)"
    r"|there (?:is|are) no|is not)|actually|in fact|any ?more|no longer|is (?:dead|gone|retired|deprecated)|used to"
    r"|(?:is|are|lives?|runs?|uses?|owns?) …now$|(?:is|are) …\nnot|(?:has|have) (?:been|had) …(?:since|for)"
)
SUPERSEDED = Words(
    r"we (?:dont|do not|havent|have not) (?:use|run|deploy|support|have|host|used|deployed) …(?:any ?more|since|in \w+)"
    r"|we (?:no longer|stopped) (?:use|run|deploy|support|host|using|running|supporting)"
    r"|(?:was|were|got|we|been) (?:moved|migrated|switched|replaced|retired|renamed|decommissioned|removed|deleted"
    rf"|dropped|shut down|merged|upgraded|deprecated)\b…(?:{_AGO}|in (?:20\d\d|q\d|\w+(?:ary|ber)))"
    "|(?:is|are|lives?|runs?|goes|go|we \\w+) …(?:these days|nowadays)|there is no …any ?more"
)
STATES = Words(
    r"is|are|has|have|uses?|runs?|lives?|go|goes|been|comes?|gets?|now|only|was|were|\w{3,}(?:s|ed)|^we \w+|^they \w+"
)
COMPLAINS = Words(
    r"i meant|i (?:said|asked|wanted|told you)|still (?:fail|broken|crash|not|do|get|see|show|happen)\w*|should(?:nt)?"
    r"|(?:doesnt|does not|didnt|dont|isnt|not) (?:work|compile|build|load|pass|help)\w*|(?:wrong|other) (?:file|one"
    r"|button|branch|line|function|folder)|try again|typo|supposed to|you (?:would|fixed|broke|ran|had)|crashes|fails"
    r"|failing|i (?:get|see|am getting)|(?:it|tests?) (?:was|were|is|are) (?:fixed|done|green|passing)"
    r"|my (?:bad|mistake)"
    r"|(?:is|are) (?:red|broken)|(?:file|it|that|code) is (?:fine|ok)|on my machine|nothing happens"
    r"|when i (?:click|run|open|try)|belongs in|step \d|it (?:returns|throws|prints|shows|gives)"
    r"|^(?:fix|update|leave|redo) "
    r"(?:it|them|that)|^(?:make|put|move|undo|revert) (?:it|that|them)|i (?:changed my mind|was looking)"
)

UNSETTLED = Words(
    r"maybe|perhaps|might|probably|possibly|not sure|unsure whether|wonder\w*|thinking (?:of|about|out loud)|leaning"
    r"|considering|torn|tempted|undecided|i (?:guess|suspect)|i think$|suppose|imagine|hypothetical\w*|what if"
    r"|if we|whether"
    r"|(?:havent|not|nothing|never|hasnt|isnt)(?: \w+){0,2} (?:decided|agreed|settled|picking|deciding|chosen|final)"
    r"|some ?day|at some point|one day|dunno|idk|i (?:dont|do not) know|let me think|need to think|remind me|pretend"
    r"|(?:once|until|before|when|after) we (?:have )?(?:decided?|agreed?)|no decision|either way|or not"
)
PASSING = Words(
    r"(?<!not )(?<!not just )(?:for now|this time|this once|(?<!ed )today(?! and)|tonight|while i debug|in that \w+"
    r"|right now|for the (?:moment|time being|demo))"
    r"|(?:for|in|on|during|of) this (?:one|pr|task|session|chat|run|commit|test|file|function|ticket|demo|fix|script)"
    r"|temporar\w+|for a (?:sec|second|minute|moment|bit)|(?<!ed )this (?:morning|afternoon)|tomorrow"
    r"|just this|real quick"
    r"|(?<!answer )(?<!test )(?<!me )(?<!ask )(?<!asking )first$(?<!-first)|to (?:see|check) (?:if|whether|how)|scratch"
)
HEARSAY = Words(
    r"(?:someone|somebody|he|she|they|colleague|coworker|friend|blog|article|post|guy|reviewer|author|customer|user)"
    r"(?: \w+){0,4} (?:says?|said|wrote|thinks?|claims?|suggest\w+|told)|^(?:translate|rephrase|reword|proofread)"
    r"|(?:last|old|previous) (?:job|company|team|employer)|^(?:write|draft) (?:an?|the) "
)
# A sentence with one of these and no word of software is not about the project.
EVERYDAY = Words(
    r"\A(?!(?s:.)*?(?:§|\b(?:app|api|code|tests?|tables?|data\w*|server|service|build|deploy\w*|users?|repo|schema)\b))"
    r"(?s:.)*?\b(?:coffee|tea|lunch|dinner|breakfast|pizza|sushi|tacos|pasta|beer|wine|food|restaurant"
    r"|vacation|holidays?"
    r"|weekends?|wedding|wife|husband|girlfriend|boyfriend|kids|mom|mum|dad|sister|brother|dogs?|puppy|cats"
    r"|kitten|movie"
    r"|gym|weather|beach|apartment|(?<!-)(?<!in )house|kitchen|garden|car|(?<!round.)trip|bed|nap|a walk"
    r"|a break|mornings"
    r"|mondays|winters?|neighbou?rs?|birthday party|the (?:meeting|standup) to)"
)
COSMETIC = Words(
    r"blue|green|red|gr[ae]y|darker|lighter|colou?r|padding|margin|wording|headline|tooltip|icon|\d+ ?px|bold"
    r"|variable name|shorter one|title"
)
BUG_REPORT = Words(
    "^(?:steps to reproduce|to reproduce|(?:expected|actual|current) (?:behaviou?r|results?)|describe the bug)"
)
NEW_TOPIC = Words("also|and|btw|by the way|separately|unrelated|another thing|one more thing|oh|second|plus|p\\.?s")
TASK = Words(
    r"(?:\w+\n){0,2}(?:now )?(?:(?:can|could|would) you|fix|add|implement|create|build|write|draft|refactor|rename"
    r"|remove|delete|update|change|revert|undo|move|finish|debug|look|investigate|convert|migrate|bump|clean|go ahead"
    r"|continue|make (?:the|it|an?)|run|replace|rewrite|review|swap|start|set (?:it )?up|note it|do the|tell me|show"
    r"|wire|scaffold|redo|carry on|check|try|put|generate|open|(?:dont|do not) …yet)(?! (?:is|are|was|needs|runs)\b)"
)
BUILDS = Words(
    r"(?:\w+\n){0,2}(?:fix|add|implement|create|build|make (?:the|it|an?)|write an?|remove|delete|update|set)"
)
ORDERS = Words(f"^(?:{VERB}|lets|change|move|rename|revert|undo|drop|i (?:want|need|meant)|can you)")
REFERS_BACK = Words("^(?:it|they|that|those|we|there)")
DOUBTFUL = Words("|".join(words.pattern for words in (UNSETTLED, PASSING, HEARSAY)))
