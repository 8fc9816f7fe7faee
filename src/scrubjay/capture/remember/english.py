from .english_words import ARTEFACT, BARE_VERB, HABIT, PLACE, RECALLING, SOFTWARE, THAT, VERB
from .language import Cue, Cues, Language, Words

ENGLISH = Language(
    name="en",
    script="[a-z]",
    reminders=Cues(
        Cue(
            f"^(?:always |do |globally )?(?:remember|remeber|rember|remmember|rememeber|remembr)(?:$|(?!{RECALLING}))",
            "Remember we deploy from the release branch.",
        ),
        Cue(
            "(?:and|so|please|just) remember(?= (?:that|we|i|not to|never|always)\\b|:|$)",
            "Thanks for that and remember that CI has no network.",
        ),
        Cue(f"^(?:remember|(?:dont|do not|never) forget) to(?= ~{HABIT})", "Remember to lint before every push."),
        Cue(
            "^(?:dont|do not|never|lets not) (?:ever )?forget(?! (?:to|about|the \\w+$))", "Don't forget we're on 3.9."
        ),
        Cue(f"(?:^|and )(?:always )?(?:keep|bear|bare) (?:{THAT} )?in mind", "Bear in mind that ids are strings."),
        Cue(
            "^(?:(?:one |one more |a |another |a few )?(?:something|things?|stuff|rules?)"
            "|(?:its |it is )?(?:important|worth)) "
            "(?:to remember|to keep in mind|to note|remembering|noting)",
            "One thing to remember: the cache is per region.",
        ),
        Cue(
            "^(?:do )?note(?: that|:|$| down"
            "| (?=(?:we|i|our)\\b|(?:the|all|this) (?:\\w+ ){1,2}(?:is|are|needs|must|requires|runs|uses)\\b)|(?= for) "
            "| to self| this(?=:|$))|^(?:nb|n\\.b\\.?)(?=:)",
            "Note that the queue is shared.",
        ),
        Cue(
            f"^(?:make|take) (?:a )?(?:mental )?note(?! (?:in|on|field))(?: of)?|^(?:write|jot|note) {THAT} down",
            "Make a note that the VPN is needed.",
        ),
        Cue(
            f"^memori[sz]e|^(?:add|save|store|commit|put|keep|write|record) (?:{THAT} )?(?:to|in|into) "
            "(?:your (?:\\w+ )?(?:memory|notes)|(?:long.term|global|project) memory|memory(?=:|$| that))",
            "Save to memory: builds need Java 21.",
        ),
        Cue(
            f"^(?:save|store|keep) {THAT} (?:for (?:later|next time|the future)|globally)(?: sessions)?(?=:|$)"
            "|^(?:save|store) this(?=:)|^good to know for (?:later|next time|the future)",
            "Keep this for later: the bucket is in eu-west-1.",
        ),
        Cue("for (?:your )?future (?:reference|ref|sessions|chats|conversations)", "For future reference, I use zsh."),
        Cue(
            "^(?:(?:fyi|heads.up|you know|a note|note|tip) )?for (?:the future|next time)(?=:|$| we| i)"
            "|^(?:fyi|heads.up|you know|a note|note|tip) for (?:the future|next time|later)",
            "Heads up for the future, Fridays are frozen.",
        ),
        Cue(
            "^(?:(?:a|one|new|general|global|standing|house|ground|golden|hard|project|team|repo|important) ){1,2}"
            "(?:rules?|conventions?|policy|instructions?)(?: (?:for|in) [\\w ]{1,30})?(?=:)"
            "|^(?:rule|rule of thumb|convention|reminder|always|never)(?=:)"
            "|^make (?:it|this|that) a (?:rule|habit)|^(?:a )?reminder that",
            "House rule: no force pushes.",
        ),
    ),
    lasting=Cues(
        Cue(
            r"(?<!hours )(?<!days )(?<!minutes )(?<!weeks )(?<!\d[hmd] )from (?:now|here|today|this point|this moment) "
            "(?:on(?: out| in)?|onwards?|forwards?)|henceforth|^(?:from|starting) (?:now|today)",
            "From now on, squash before merging.",
        ),
        Cue("^(?:going|moving) forwards?|(?<=\\w )(?:going|moving) forward(?=$|:)", "Going forward we tag releases."),
        Cue(
            "^in (?:the )?future(?! (?:we|i|this|it|there) (?:might|may|could|will|ll|want|plan))"
            "|(?:in|for) (?:all |any )?(?:future|later) (?:work|sessions|prs|commits|changes|code|answers|replies)",
            "In future, ask before deleting files.",
        ),
        Cue("^next time(?! (?:it|this|that) (?:will|might)| …(?:ill|i will) )", "Next time, run the whole suite."),
        Cue(f"^as a (?:general )?rule|^(?:by default|in general|generally)(?= {VERB})", "As a rule, avoid mocks."),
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
            "^(?:dont|do not) (?:you )?ever|^under no circumstances|^never (?:again \\w+|under any)",
            "Don't ever skip CI.",
        ),
        Cue(
            "^(?:(?:make sure|be sure|ensure|(?:its|it is) (?:important|essential|critical)|try|i want you|i need you"
            "|id like you) (?:to |that you |you )"
            "|you (?:should|must|need to|have to|are to|shall) |lets )(?:always|never)",
            "Make sure you always pin versions.",
        ),
        Cue(
            f"^(?:(?:here|in this {PLACE}) )?we (?:(?:should|must) )?(?:always|never|dont ever) "
            f"(?!\\w+ (?:this|that|it|these)\\b|have|need|hit|run into|receive|reach|know|set up){BARE_VERB}",
            "We always rebase.",
        ),
        Cue(
            "^(?:our|the (?:team|house|project)s?|my) (?:\\w+ )?(?:convention|rule|policy|standard|practice)"
            "(?: here)?(?: is|:)|^the (?:convention|rule|policy) (?:here|in this \\w+) is|^by convention",
            "Our convention is one class a file.",
        ),
        Cue(
            f"^(?:whenever|every ?time|any ?time|each time) (?:you|we|i (?:ask|say|tell)) \\w+~"
            f"(?<!you )(?<!it )(?<!i )(?<!they )(?<!to )(?<!the )(?<!and )(?<!a )(?<!we )\\b{VERB} (?!is|fails)",
            "Whenever you add a flag, document it.",
        ),
        Cue(
            f"^(?:when|before|after|if) (?:you|\\w+ing) …(?<!you )(?<!it )(?<!i )(?<!they )(?:always|never) {VERB}",
            "When writing SQL always use aliases.",
        ),
        Cue(
            f"^{VERB} …(?:before|after|with|for|on) (?:every|each|any) (?:commit|push|pr|merge|release)$",
            "Lint before each push.",
        ),
        Cue(
            f"^{VERB} ~(?:always$|at all times|in (?:the )?future$|next time$|every time$|ever again$)",
            "Use tabs, always.",
        ),
        Cue(
            "^(?:dont|do not|no) ~ever$|^(?:dont|do not) (?:use|add|do|touch|edit|push|commit|suggest) …"
            "(?:again|anymore)$",
            "No emoji in logs, ever.",
        ),
        Cue(
            f"^(?:all |new |every )*(?:\\w+ )?{ARTEFACT} (?:\\w+ ){{0,4}}"
            "(?:(?:should|must) (?:always|never)|always (?:go|live))"
            f"|(?:should|must) (?:always|never) be (?:committed|edited|pushed|merged|modified|touched|reviewed|logged)",
            "Migrations must always be reversible.",
        ),
        Cue(
            f"^(?:in|for|across|on) (?:all|every|any) (?:of )?(?:my |our )?(?:projects?|repos?):? (?:{VERB}|i|no)"
            f"|^{VERB} …(?:in|across|for) (?:(?:all|every one) (?:of )?my (?:projects|repos)|every project"
            "|all projects)"
            f"|^(?:no matter|regardless of) (?:which|what|the) {PLACE}|^globally {VERB}(?! \\w+ with)",
            "In every project, use conventional commits.",
        ),
    ),
    tastes=Cues(
        Cue(
            "^(?:in this \\w+ )?i (?:(?:always|generally|usually|really|much|strongly|personally) )?prefer "
            "(?!(?:the|this|that|option|your|yours|it(?! when| if)|what|how|we|to (?:wait|keep|leave|go)|\\d+$"
            "|[ab]$)\\b)…\\w|^my preference is",
            "I prefer small commits.",
        ),
        Cue(
            "^i (?:really )?(?:like|love|hate|dislike|dont like|cant stand) (?:it when you|to (?:see|review|read)"
            "|my (?:\\w+ )?(?:answers|code|commits|diffs)"
            "|(?:\\w+ ){0,2}(?:answers|replies|responses|explanations|emojis?))"
            "|^i (?:always|never) (?:want|like)",
            "I like terse answers.",
        ),
        Cue(
            "^(?:you can )?(?:call me|address me as|refer to me as) (?!when|if|back|crazy|out|at|on|old|paranoid)\\S+"
            "|^my (?:name is|pronouns are)|^i go by",
            "Call me Sam.",
        ),
    ),
    hints=Cues(
        Cue("^remember to(?= \\S)", "Remember to activate the venv."),
        Cue(f"^(?:whenever|wherever) possible {VERB}", "Whenever possible, use dataclasses."),
        Cue(
            "^(?:fyi|for the record|heads.up|you know|be aware(?: that)?):? (?:we|our|this (?:repo|project))",
            "FYI we use uv.",
        ),
        Cue(
            f"^(?:in|for|on) (?:this|our) {PLACE}:? (?:we (?:only |dont |do not )?{BARE_VERB}(?<!have)(?<!need)"
            f"|use|prefer|avoid|only|dont|always|never|all|no)|^we (?:only |dont )?use …(?:here|in this {PLACE})",
            "In this repo we use tabs.",
        ),
    ),
    moment=Cues(
        Cue(
            "(?<!not )(?<!just )(?<!only )(?:for now|this time|this once)"
            "|(?<!not )(?:just|only) (?:for now|this time|this once)"
            "|for the (?:moment|time being)|(?:for|until) (?:today|tonight|tomorrow)|^today"
            "|(?<!from )(?<!starting )today$",
            "Always skip the slow tests for now.",
        ),
        Cue(
            "(?:in|for|during|rest of) (?:this|the current) (?:session|chat|conversation|task|ticket|pr|fix|refactor"
            "|one)"
            "|(?:dont|do not) …yet|(?:in|from|for) this (?:function|method|case|test)"
            "|rest of (?:the|this) (?:session|day|chat)|when youre (?:done|finished)|afterwards$",
            "In this session, never run the linter.",
        ),
    ),
    frames=Cues(
        Cue(
            "(?<!i )(?<!that )(?:says|said|wrote|writes|states|reads|suggests|suggested|claims|insists|recommends"
            "|warns)"
            "|(?:told|tells|asked) (?:me|us)|according to",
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
        Cue(
            "you (?:break|broke|forget|forgot|mess|ignore|keep \\w+ing)(?<!if you break)",
            "Every time you break it, give up.",
        ),
    ),
    lead=Words(
        "and|but|also|so|ok|okay|oh|hey|please|pls|plz|kindly|just|btw|by the way|now|actually|yes|yeah|well|thanks"
        "|p\\.?s\\.?|important(?=:|$)|one more thing(?! to)|(?:can|could|would|will) (?:you|u)"
        "|(?:i (?:want|need)|id like|i would like) you to(?= remember| keep in| note| know)"
        "|(?:you (?:should|must|need to)|make sure (?:to|you)|be sure to|try to)(?= remember)"
    ),
    hollow=Words(
        f"{THAT}|thats|its|is|too|for|me|next time|later|the future|in future|always|never|ever|again|do|dont|like|way"
        "|one|well|down|command|list|important|forever|permanently|globally|all|things?|rules?|a|few|about|of|project"
        "|to|will you|thank you"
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
        f"|replace|rewrite|review)(?! ~{HABIT} (?:commit|push|pr|change|release|time))"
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
        "(?:call|address|talk to|speak to|write to|answer|give) me|my (?:name|pronouns|timezone|editor|shell|os|native)"
        "|i (?:\\w+ )?(?:prefer|like|hate|dislike|dont like|use|work|live|speak)"
        "|(?:im|i am) (?:an?|on|new|colou?r\\w*|dyslexic|based|left)"
        "|(?<!should )(?<!must )(?:answer|reply|respond|speak|talk)(?! with (?:an? )?(?:\\d+|json|status))(?= \\w)"
        "|your (?:answers|replies|responses|explanations|tone)"
        "|(?:answers|replies|responses|explanations) (?:short|brief|concise)"
        "|be (?:more |less )?(?:brief|concise|terse|direct|blunt|verbose)|apologi[sz]\\w+"
        "|explain (?:things|your|to me|like)"
        "|preamble|small talk|flatter\\w*"
    ),
    everywhere=Words(
        "(?:^|(?:remember|save|store|note|applies|apply|goes|holds|mind) (?:\\w+ )?)globally"
        "|global (?:rule|memory|preference)"
        "|(?:all|every|any|across) (?:of )?(?:my |our |the |other |future )*"
        "(?:projects?|repos?|repositories|codebases?)"
        f"|(?:no matter|regardless of|whatever|whichever) (?:which |what |the )?{PLACE}|(?:applies|goes) everywhere"
    ),
    here=Words(f"(?:this|our) {PLACE}|here(?! on)"),
)
