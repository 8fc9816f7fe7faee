from .english_words import (
    ARTEFACT,
    BARE_VERB,
    BEFORE_RECALL,
    HABIT,
    LATER,
    OCCASION,
    ORDER,
    PLACE,
    RECALLING,
    SOFTWARE,
    THAT,
    VERB,
)
from .language import Cue, Cues, Language, Words, not_after

ENGLISH = Language(
    name="en",
    script="[a-z]",
    reminders=Cues(
        Cue(
            "^(?:always |do |globally )?(?:remember|remeber|rember|rmember|remmember|rememeber|remembr)"
            f"(?:$|(?!{RECALLING}))",
            "Remember we deploy from the release branch.",
        ),
        Cue(
            "(?:and|so|please|pls|just|btw|also) remember(?= (?:that|this|we|i|our|not to|never|always)\\b|:|$)"
            f"|{not_after(BEFORE_RECALL)}"
            f"(?<!ly )(?:remember (?:that|this)|keep {THAT} in mind)(?: for {LATER})?$",
            "Thanks for that and remember that CI has no network.",
        ),
        Cue(f"^(?:remember|(?:dont|do not|never) forget) to(?= ~{HABIT})", "Remember to lint before every push."),
        Cue(
            "(?:^|and |so )(?:you |we )?(?:dont|do not|never|lets not|must not|mustnt) (?:ever )?forget"
            "(?! (?:to|about|the \\w+$))|^before i forget(?= (?:we|our)\\b)",
            "Don't forget we're on 3.9.",
        ),
        Cue(
            f"(?:^|and |so |please )(?:always )?(?:keep|bear|bare) "
            f"(?:{THAT} in mind (?:when(?:ever)?|for (?:any|all|every)) …(?<!:)$"
            f"|(?:{THAT} )?in mind(?! what| and {VERB}))",
            "Bear in mind that ids are strings.",
        ),
        Cue(
            "^(?:be (?:aware|advised|mindful)|(?:you (?:should|need to) )?know)(?: that|(?=:|$| we| our))",
            "Be aware that the mailer is a stub.",
        ),
        Cue(
            "^(?:(?:heres |one |more |an? |another |few |some |important |key )*(?:something|things?|stuff|rules?)"
            "|(?:its |it is |this is |thats )?(?:important|worth|good))(?: for you| i want you)? "
            "(?:to (?:remember|keep in mind|bear in mind|note)|remembering|noting|keeping in mind"
            "|you should (?:know|always do|never do))",
            "One thing to remember: the cache is per region.",
        ),
        Cue(
            "^(?:do )?note(?: that(?! down)|:|$| down| to self| this(?=:|$)| (?=(?:we|i|our|for)\\b"
            "|(?:the|all|this|my) (?:\\S+ ){1,3}(?:is|are|must|cant?|only|\\w+s (?!on|in|at|above|below|and))\\b))"
            "|^(?:nb|n\\.b\\.?)(?=:| \\w)",
            "Note that the queue is shared.",
        ),
        Cue(
            "(?:^|and |so )(?:make|take|keep) (?:a )?(?:mental |quick )?note"
            "(?: of|(?=:|$| (?:that|for|to|about|we|i|our|the|this)\\b))"
            f"|^(?:write|jot|note) (?:{THAT} down(?! (?:in|on|as|to) )|down(?= that|:|$))",
            "Make a note that the VPN is needed.",
        ),
        Cue(
            f"^memori[sz]e|^(?:add|save|store|commit|put|keep|write|record) (?:{THAT} )?(?:to|in|into) "
            "(?:your (?:\\w+ )?(?:memory|notes|rules)|(?:long.term|global|project) memory"
            "|memory(?=:|$| that| for))|^update your (?:memory|notes)",
            "Save to memory: builds need Java 21.",
        ),
        Cue(
            f"^(?:save|store|keep|log|record|file|stash|pin|retain|hold on ?to) {THAT} (?:away )?"
            f"(?<!it )(?:(?:for {LATER}|globally|permanently)(?=:|$)"
            "|as an? (?:\\w+ )?(?:rule|preference|convention|memory))"
            f"|^(?:save|store|learn|retain) this(?=:)|^good to know for {LATER}",
            "Keep this for later: the bucket is in eu-west-1.",
        ),
        Cue("for (?:your )?future (?:reference|ref|sessions|chats|conversations)", "For future reference, I use zsh."),
        Cue(
            f"^for (?:the future|next time)(?=:|$| we| i| the| {VERB})|^for later(?=:)|^for the record(?=:)"
            f"|^(?:fyi|heads.up|a note|note|tip|context) for {LATER}"
            f"|^(?:that )?you (?:know (?:for )?{LATER}|remember(?=:|$))",
            "Heads up for the future, Fridays are frozen.",
        ),
        Cue(
            "^(?:(?:a|one|another|new|general|global|standing|house|ground|golden|hard|project|team|repo|important"
            "|mental|personal|permanent|coding|code|style|naming|my|our) ){1,3}"
            "(?:rules?|conventions?|policy|instructions?|preferences?|guidelines?|standards?|note)"
            "(?: (?:for|in) [\\w ]{1,30})?(?=:|$)"
            "|^(?:rules?|rule of thumb|conventions?|preference|reminder|memo|lessons? learn(?:ed|t)|always|never)"
            "(?: (?:for|in) [\\w ]{1,30})?(?=:)|^(?:as )?(?:a )?(?:quick |friendly )?reminder(?: that|$)",
            "House rule: no force pushes.",
        ),
        Cue(
            f"^(?:lets )?(?:make|treat|consider) {THAT} (?:as )?(?:an?|the|your|our) (?:\\w+ )?"
            "(?:rule|habit|convention|policy)|^get in(?:to)? the habit",
            "Let's make it a rule that PRs stay small.",
        ),
        Cue(
            "^(?:thats|that is|this is) (?:our|the|a) (?:\\w+ )?(?:rule|convention|policy)(?: here)?$"
            "|^(?:add|set|save) a rule(?= that (?:we|you))",
            "We keep fixtures in testdata, that's the rule here.",
        ),
    ),
    lasting=Cues(
        Cue(
            r"(?<!hours )(?<!days )(?<!minutes )(?<!weeks )(?<!\d[hmd] )from (?:now|here|today|this point|this moment) "
            "(?:on(?: out| in)?|onwards?|forwards?)|henceforth|^(?:from|starting|starting from|as of(?! now)) "
            "(?:now|today)(?! until| till)"
            "|now (?:and|or) (?:in (?:the )?future|later$|ever)|^effective immediately",
            "From now on, squash before merging.",
        ),
        Cue(
            f"{not_after('keep|keeps|not|isnt|is|are|im|were|its|stop')}(?:going|moving) forwards?"
            "(?! (?:in|to|through|with|and|or|a|one|by)\\b)",
            "Going forward we tag releases.",
        ),
        Cue(
            "^in (?:the )?future(?! (?:we|i|this|it|there) (?:might|may|could|will|ll|want|plan))"
            "|(?:in|for|to) (?:all |any )?(?:future|later) "
            f"(?:{ARTEFACT}|work|sessions|answers|replies|tasks|edits)",
            "In future, ask before deleting files.",
        ),
        Cue(
            "^next time(?! (?:is|was|field)\\b| (?:it|this|that) (?:will|might)| …(?:ill|i will) )",
            "Next time, run the whole suite.",
        ),
        Cue(
            f"^as a (?:general )?rule|^(?:by default|in general|generally)(?= {VERB}| we| i (?:want|like|prefer))",
            "As a rule, avoid mocks.",
        ),
        Cue("(?:unless|until) (?:i (?:say|tell you)|told) otherwise", "Use Python unless I say otherwise."),
        Cue(
            "^(?:this|that) (?:applies|goes|holds) (?:globally|everywhere|always"
            "|(?:to|for) (?:all|every) (?:\\w+ )?projects?)"
            "|^globally(?=:|$)",
            "Sign your commits. That applies globally.",
        ),
    ),
    rules=Cues(
        Cue(f"^(?:always|never|allways|alway) (?:ever |always |never )?{BARE_VERB}", "Never force-push."),
        Cue(
            f"^(?:use|keep|prefer|avoid|stick|follow) …(?:and|but) (?:always|never) {BARE_VERB}"
            f"|(?:and|but) never {BARE_VERB} …again$|so (?:please )?(?:always|never|dont ever) {VERB}",
            "Use the ORM and never concatenate SQL.",
        ),
        Cue(
            "^(?:dont|do not) (?:you )?ever|^under no circumstances|^at no point (?:should|may)|^only ever"
            "|^i dont (?:ever want you|want you (?:to )?ever)"
            "|^never (?:again \\w+|under any)",
            "Don't ever skip CI.",
        ),
        Cue(
            "^(?:(?:make sure|be sure|ensure|(?:its|it is) (?:important|essential|critical)|try|i want you|i need you"
            "|id like you|i expect you|id rather|take care|be careful) (?:to |that you |you |we )"
            "|you (?:should|must|need to|have to|are to|shall|may) |lets )(?:always|never)(?! seem)"
            "|^youre (?:never|not) (?:allowed|to)",
            "Make sure you always pin versions.",
        ),
        Cue(
            f"^(?:(?:here|in this {PLACE}) )?we (?:(?:should|must) )?(?:always|never|dont ever) "
            f"(?!\\w+ (?:this|that|it|these)\\b|have|need|hit|run into|receive|reach|know|set up){BARE_VERB}",
            "We always rebase.",
        ),
        Cue(
            "^(?:our|the (?:team|house|project)s?|my) (?:\\w+ )?(?:convention|rule|policy|standard|practice)"
            "(?: here)?(?: is|:)|^the (?:convention|rule|policy) "
            "(?:(?:here|in this \\w+) is|is(?: simple)?(?=:|$| that| to ))"
            "|^by convention",
            "Our convention is one class a file.",
        ),
        Cue(
            "^(?:whenever|every ?time|any ?time|each time) (?:you|we|i (?:ask|say|tell)|\\w+ing) ~"
            f"(?:^{ORDER}|must|ha(?:s|ve) to (?:go|be)"
            f"|{not_after('you|it|i|they|to|the|and|a|we')}\\b{VERB}(?= (?!is|fails)))",
            "Whenever you add a flag, document it.",
        ),
        Cue(
            "^(?:(?:when|before|after|if) (?:you|\\w+ing|in doubt) "
            f"…{not_after('you|it|i|they|we|to|will|would|should|can')}(?:always|never) {VERB}"
            "|(?:for|in) (?:\\S+ ){1,3}(?:always|never) (?:use|prefer|avoid|mock|put))",
            "When writing SQL always use aliases.",
        ),
        Cue(
            f"^{VERB} …(?:before|after|with|for|on) {OCCASION}$|^(?:before|after) {OCCASION} ~\\b{ORDER}(?= \\w)"
            f"|^(?!do {THAT}){VERB} …(?:whenever|every ?time|any ?time|each time) you",
            "Lint before each push.",
        ),
        Cue(
            f"^{VERB} ~(?:(?<!to )always$|at all times|in (?:the )?future$|next time$|every time$|ever again$"
            "|^for good$|^no exceptions$)|^(?:all|any|every) ~^no exceptions$",
            "Use tabs, always.",
        ),
        Cue(
            "^(?:dont|do not|no) ~ever$|^(?:dont|do not) (?:use|add|do|touch|edit|push|commit|suggest|make that) …"
            "(?:again|anymore):?$",
            "No emoji in logs, ever.",
        ),
        Cue(
            f"^(?:all |new |every )*(?:\\w+ )?{ARTEFACT} (?:\\w+ ){{0,4}}"
            "(?:(?:should|must) (?:always|never)(?! be (?:null|empty))|always (?:go in|live|start with))"
            f"|(?:should|must) (?:always|never) be (?:committed|edited|pushed|merged|modified|touched|reviewed|logged)",
            "Migrations must always be reversible.",
        ),
        Cue(
            f"^(?:in|for|across|on) (?:all|every|any) (?:of )?(?:my |our )?(?:projects?|repos?):? (?:{VERB}|i|no)"
            f"|^{VERB} …(?:in|across|for) (?:(?:all|every one) (?:of )?my (?:projects|repos)|every project"
            "|all projects)"
            f"|^(?:no matter|regardless of|whatever|whichever) (?:which |what |the )?{PLACE}"
            f"|^globally {VERB}(?! \\w+ with)",
            "In every project, use conventional commits.",
        ),
    ),
    tastes=Cues(
        Cue(
            "^(?:in this \\w+ )?i (?:(?:always|generally|usually|really|much|strongly|personally) )?prefer "
            "(?!(?:the|this|that(?! you)|option|your|yours|it(?! when| if)|what|how|we|to (?:wait|keep|leave|go)|\\d+$"
            "|[ab]$)\\b)…\\w|^my (?:\\w+ )?preference is(?! \\w$)|^my preferred \\w+ is"
            "|^as a (?:\\w+ )?preference",
            "I prefer small commits.",
        ),
        Cue(
            "^i (?:really )?(?:like|love|hate|dislike|dont like|cant stand) (?:it when you|to (?:see|review|read)"
            "|my (?:\\w+ )?(?:answers|code|commits|diffs)"
            "|(?:\\w+ ){0,2}(?:answers|replies|responses|explanations|emojis?))"
            "|^i (?:always|never) (?:want|like)|^i always use",
            "I like terse answers.",
        ),
        Cue(
            "^(?:you can )?(?:call me|address me as|refer to me as) (?!when|if|back|crazy|out|at|on|old|paranoid)\\S+"
            "|^my (?:name is|pronouns are)|^i go by",
            "Call me Sam.",
        ),
    ),
    hints=Cues(
        Cue("^remember to(?= \\S)(?!~(?:when youre (?:done|finished)|afterwards$))", "Remember to activate the venv."),
        Cue(f"^(?:whenever|wherever) possible {VERB}", "Whenever possible, use dataclasses."),
        Cue(
            f"^(?:fyi|for the record|heads.up|you know):? (?:we(?! (?:\\w+ed|just|are|have|need))|our|this {PLACE})",
            "FYI we use uv.",
        ),
        Cue(
            f"^(?:in|for|on|across) (?:this|our) {PLACE}:? (?:we (?:only |dont |do not )?{BARE_VERB}(?<!have)(?<!need)"
            "|use|prefer|avoid|only|dont|all|no|always|never|…(?:must|(?:are|is) (?:always|never)|go in|live in)"
            f"|\\w+s (?:always|never) (?!fail|pass|work){BARE_VERB})"
            f"|^(?:use|prefer|avoid|dont|do not|stick|follow|only) …(?:in|for|across|throughout) (?:this|our) {PLACE}"
            f"|^(?:this|our) {PLACE} (?:(?:only )?(?:uses|follows|requires)|(?:always|never) \\w+s)",
            "In this repo we use tabs.",
        ),
        Cue(
            "^we (?:only |dont |do not |no longer )?(?:use|prefer|follow|allow|do) (?!the (?:wrong|old)|this|that|it)"
            f"(?:…(?:here|in this {PLACE}|instead of|anymore)|(?:\\S+ ){{1,4}}(?:not|never|over))"
            "|^we only (?:use|support|deploy|allow)",
            "We use pnpm, not npm.",
        ),
        Cue(
            f"^(?:every|all|any) new (?:{ARTEFACT}|endpoint|component|feature|table|module|file|function) "
            "(?:must|should|needs?|go(?:es)?|ha(?:s|ve) to)|(?:is|are) (?:strictly )?off.limits|must never (?!be)\\w+",
            "Every new endpoint needs a test.",
        ),
    ),
    moment=Cues(
        Cue(
            "(?<!not )(?<!just )(?<!only )(?:for now|this time|this once)"
            "|(?<!not )(?:just|only) (?:for now|this time|this once)"
            "|for the (?:moment|time being)|(?:for|until) (?:today|tonight|tomorrow)|^today"
            f"|^(?:remember to|always|never|{VERB}) …{not_after('from|starting|of')}today$",
            "Always skip the slow tests for now.",
        ),
        Cue(
            "(?:in|for|during|rest of) (?:this|the current) (?:session|chat|conversation|task|ticket|pr|fix|refactor"
            "|one)"
            "|(?:dont|do not) …yet|(?:in|from|for) this (?:function|method|test)"
            "|rest of (?:the|this) (?:session|day|chat)",
            "In this session, never run the linter.",
        ),
    ),
    frames=Cues(
        Cue(
            "(?<!i )(?<!that )(?:says|said|wrote|suggests|suggested|claims|insists|recommends|warns)"
            "|(?:writes|states|reads)(?=:|$| that)"
            "|(?:told|tells|asked) (?:me|us)|according to|(?:my|our) (?:last|old|previous) (?:job|company|employer)",
            "Ana said, from now on we deploy daily.",
        ),
        Cue(
            f"\\Aif we|so that|^(?:make|have|let) (?:the|it|our) ~remember|^(?:translate|rephrase|reword|proofread)"
            f"|{SOFTWARE} (?:should|must|needs? to)|^(?:add|create|write|implement|build) …(?:that|which) \\w+",
            "The form should validate, remember old input and submit.",
        ),
    ),
    doubts=Cues(
        Cue(
            f"(?:^|on |forward )(?:the |this |that |our )?(?:\\w+ )?{SOFTWARE} "
            "(?:should|must|needs? to|will|has to|can)",
            "From now on the banner should stay hidden.",
        ),
        Cue(
            "^(?:always|never) (?:\\S+ ){1,3}(?:button|option|checkbox|toggle|setting|badge|mode|flag) "
            "(?:is|doesnt|\\w+s)",
            "Always allow button is broken.",
        ),
        Cue(
            "^(?:next time|from now on|going forward) (?:ill|i will|im going)|(?:plan|way|approach|path|options?) "
            "(?:going|moving) forward|(?:not sure|wonder|wondering|maybe|perhaps|thinking)(?: \\w+)? "
            "(?:if|whether|we|about)",
            "Maybe we switch to Vite going forward.",
        ),
        Cue("\\A(?:they|it) (?:must|should|can|will) (?:always|never)", "They must never show up in the output."),
        Cue(
            "you (?:break|broke|forget|forgot|mess|ignore|keep \\w+ing)(?<!if you break)",
            "Every time you break it, give up.",
        ),
    ),
    lead=Words(
        "and|but|also|so|ok|okay|oh|hey|please|pls|plz|kindly|just|btw|by the way|now|actually|yes|yeah|well|thanks"
        "|alright|cool|great|nice|perfect|ugh|seriously|again|fyi(?= (?:always|never|from|remember))"
        "|p\\.?s\\.?|important(?=:|$)|one more thing(?! to)|(?:can|could|would|will) (?:you|u)"
        "|(?:itd|it would) be \\w+ if you could"
        "|(?:i (?:want|need)|id like|i would like) you to(?= remember| keep in| note| know)"
        "|(?:you (?:should|must|need to|have to)|make sure (?:to|you)|be sure to|try to|lets)(?= remember| keep in)"
    ),
    hollow=Words(
        f"{THAT}|thats|its|is|too|for|me|next time|later|the future|in future|always|never|ever|again|do|dont|like|way"
        "|one|well|down|command|list|important|forever|permanently|globally|all|things?|rules?|a|few|about|of|project"
        "|to|will you|thank you|goes|applies|holds|same"
    ),
    question=Words(
        "^(?:(?:can|could|would) you|(?:do|did|dont|didnt) (?:you|we|i)(?! ever \\w)|does"
        "|(?:should|shall|can|could|would) (?:we|i)|is (?:it|there|this|that)"
        "|are (?:we|you|there))|any idea|\\A(?:why|how|whats?(?! i)|which|who|where(?! possible))"
        "|^(?:what|why|how) (?:is|are|do|does|did|should|would)"
    ),
    polite=Words(
        "(?:can|could|would|will) (?:you|u) (?:please |also |just )*"
        "(?:remember (?:that(?! \\w+ (?:we|you|from))|to|this|for|globally)"
        "|note|make a note|memori[sz]e|keep (?:\\w+ )?in mind|bear in mind|always|never"
        "|make sure (?:to|you) (?:always|never)"
        "|call me|(?!tell|explain)…(?:from now on|going forward|in (?:the )?future|your memory))"
        "|^(?:from now on|going forward|in (?:the )?future|next time),? (?:please )?(?:can|could|would) you"
        "|(?:ok|okay|alright|got it|understood|will you|yeah) ?\\?"
    ),
    task=Words(
        "(?:fix|add|implement|create|build|write|refactor|rename|remove|delete|update|change|revert|undo|move|finish"
        "|debug|look|investigate|convert|migrate|bump|clean|go ahead|continue|then|make (?:the|it|a)|run (?:it|the)"
        f"|replace|rewrite|review|swap)(?! (?:is|needs|takes|requires|runs)\\b| ~{HABIT} "
        "(?:commit|push|pr|change|release|time))"
    ),
    pasted=Words(
        "(?:(?<!i )said|says|wrote|reads|states"
        "|(?:heres|here is|this is|below is|from|pasted?|pasting|got) (?:\\w+ ){0,4}"
        "(?:readme|docs?|documentation|email|message|ticket|issue|logs?|output|text|guide|comments?|prompt|wiki|review)"
        "|^(?:translate|summari[sz]e|proofread|rephrase|reword)…|^(?:\\w+ )?(?:text|output|log|readme|ticket|email|spec"
        "|requirements|acceptance criteria)|\\w+\\.(?:md|txt|rst))(?: \\w+){0,3}:"
    ),
    sequel=Words(
        "because|otherwise|since|it|its|they|theyre|that way|thats (?:because|why|how)|the reason|reason|except|unless"
        "|only|not|no exceptions|instead|…instead|(?:this|that) (?:breaks|causes|keeps|avoids|means|includes)|use|e\\.g"
    ),
    personal=Words(
        "(?:call|address|talk to|speak to|write to|answer|give) me|my "
        "(?:names?|pronouns|timezone|editor|shell|os|native)"
        "|i (?:\\w+ )?(?:prefer|like|hate|dislike|dont like|use|work|live|speak)"
        "|(?:im|i am) (?:an?|on|new|colou?r\\w*|dyslexic|based|left)"
        "|(?<!should )(?<!must )(?:answer|reply|respond|speak|talk)(?! with (?:an? )?(?:\\d+|json|status))(?= \\w)"
        "|your (?:answers|replies|responses|explanations|tone)"
        "|(?:answers|replies|responses|explanations) (?:short|brief|concise)"
        "|be (?:more |less )?(?:brief|concise|terse|direct|blunt|verbose)|apologi[sz]\\w+"
        "|explain (?:things|your|to me|like)"
        "|preamble|pleasantries|small talk|flatter\\w*"
    ),
    everywhere=Words(
        "(?:^|(?:remember|save|store|note|applies|apply|goes|holds|mind) (?:\\w+ )?)globally"
        "|global (?:rule|memory|preference|note)|personal (?:rule|preference)"
        "|(?:all|every|any|across) (?:of )?(?:my |our |the |other |future )*"
        "(?:projects?|repos?|repositories|codebases?)"
        f"|(?:no matter|regardless of|whatever|whichever) (?:which |what |the )?{PLACE}|(?:applies|goes) everywhere"
        "|^everywhere$"
    ),
    here=Words(f"(?:this|our) {PLACE}|here(?! on)"),
)
