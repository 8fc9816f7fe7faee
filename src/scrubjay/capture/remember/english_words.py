"""Word lists that the English cues share."""

VERB = (
    "(?:use|run|add|ask|keep|make|write|put|check|update|prefer|avoid|include|follow|tell|show|give|answer|reply"
    "|respond|explain|commit|push|open|create|bump|regenerate|rebuild|restart|format|lint|test|mention|let me|stop"
    "|dont|do not|always|never|call|name|wrap|log|start|stick|leave|treat|be|set|tag|sign|rebase|squash|document)"
)
# A verb's bare form is whatever is not plainly something else: "always fails", "never seen", "always the same".
BARE_VERB = (
    r"(?!(?:\w*[^\Wsu]s|(?!embed)\w+[^\We]ed|\w{3,}ing|\d\w*|the|an?|this|that|it|i|you|we|in|on|at|to|for|with|when"
    r"|after"
    "|before|and|or|but|so|not|same|been|seen|saw|done|did|had|got|gotten|get|was|were|heard|knew|known|thought|said"
    "|told|meant|made|came|went|ran|sent|found|felt|wrote|written|understood|mind|again|null|none|nil|true|false"
    "|empty|zero|undefined|free|good|nice|happy|slow|off|up|there|too|just|really|actually|once|quite|gonna|going"
    r"|used|one|type|have (?:i|to)|see|seem|end up|forget)\b)(?:\w|§)+"
)
HABIT = r"(?:always|never|every|each|whenever|any|before (?:\w+ing|you|a)|after \w+ing|when \w+ing|when you (?!re))"
PLACE = "(?:project|repo|repository|codebase|code base|monorepo|workspace|team)"
SOFTWARE = (
    "(?:app|application|site|website|page|screen|form|button|modal|dialog|sidebar|header|footer|banner|menu|ui|list"
    "|table|dropdown|field|dashboard|system|cart|checkout|widget|spinner|toast|browser|job|cron|bot|it|users?"
    "|customers?|admins?|function|method|endpoint|server|api|script|component)"
)
ARTEFACT = (
    "(?:commits?|prs?|pull requests?|branch(?:es)?|migrations?|tests?|imports?|comments?|docstrings?|code|files?"
    "|names?|secrets?|dependencies|changes|functions|components|endpoints|queries|timestamps|types|variables)"
)
THAT = "(?:this|that|it|these|those|the following)"
RECALLING = (
    r"-| (?:when|what|how|why|where|which|who|if|whether|me|last|yesterday|earlier|back|to|\w+ing (?:this|that|it)"
    r"|(?:\w+ )?(?:checkbox|button|option|toggle|feature)"
    r"|(?:the |each |their |a )?(?:last|selected|chosen|current|previous|users?|scroll|password|token)"
    r"(?! \w+ (?:is|are))|(?:the|that) (?:\w+ ){1,2}(?:(?:we|you|i) (?:\w+ed|had|wrote|made|did|saw|were)|from))\b"
)
