"""Word lists that the English cues share."""

VERB = (
    "(?:use|run|add|ask|keep|make|write|put|check|update|prefer|avoid|include|follow|tell|show|give|answer|reply"
    "|respond|explain|commit|push|open|create|bump|regenerate|rebuild|restart|format|lint|test|mention|let me|stop"
    "|dont|do not|always|never|call|name|wrap|log|start|stick|leave|treat|be|set|tag|sign|rebase|squash|document"
    "|generate|validate|verify|confirm|pin|prefix|return|throw|import|edit|touch|merge|deploy|store|pass|read|handle"
    "|escape|mock|delete|remove|install|go|do|try|default|assume|skip|split|sort|place|define|declare|double.check)"
)
# A verb's bare form is whatever is not plainly something else: "always fails", "never seen", "always the same".
BARE_VERB = (
    r"(?!(?:(?!alias)\w*[^\Wsu]s|(?!embed)\w+[^\We]ed|\w{3,}ing|\d\w*|the|an?|this|that|it|i|you|we|in|on|at|to|for"
    r"|with|when"
    r"|after"
    "|before|and|or|but|so|not|same|been|seen|saw|done|did|had|got|gotten|was|were|heard|knew|known|thought|said"
    "|told|meant|made|came|went|ran|sent|found|felt|wrote|written|understood|mind|again|null|none|nil|true|false"
    "|empty|zero|undefined|free|good|nice|happy|slow|off|up|there|too|just|really|actually|once|quite|gonna|going"
    "|if|then|because|all|why|get(?! (?:my|approval|permission|confirmation|sign))"
    "|type(?!-| (?:hint|annotate|check|your|the|all))"
    r"|used|one|have (?:i|to)|see|seem|end up|forget)\b)(?:\w|§)+"
)
ORDER = f"(?:{VERB}|{BARE_VERB}(?= (?:the|an?|it|them|me|all|your|its|any|every)\\b))"
HABIT = (
    r"(?:always|never|every|each|whenever|any|(?:before|after) (?:\w+ing|you|an?)|when \w+ing|when you (?!re)"
    r"|in this (?:project|repo))"
)
OCCASION = "(?:every|each|any) (?:new )?(?:commit|push|pr|pull request|merge|release|deploy|change|edit)"
LATER = "(?:later(?: on)?|next time|(?:the )?future|good|posterity)(?: (?:sessions?|use|work))?"
PLACE = "(?:project|repo|repository|codebase|code base|monorepo|workspace|team)"
SOFTWARE = (
    "(?:app|application|site|website|page|screen|form|button|modal|dialog|sidebar|header|footer|banner|menu|ui|list"
    "|table|dropdown|field|dashboard|system|cart|checkout|widget|spinner|toast|browser|job|cron|bot|it|users?"
    "|customers?|admins?|function|method|endpoint|server|api|script|component)"
)
ARTEFACT = (
    "(?:commits?|prs?|pull requests?|branch(?:es)?|migrations?|tests?|imports?|comments?|docstrings?|code|files?"
    "|names?|secrets?|dependencies|changes|functions|components|endpoints|queries|timestamps|types|variables"
    "|messages|logs|errors|exceptions|keys|credentials|dates|ids|classes|modules|handlers|scripts|releases|deploys)"
)
THAT = "(?:this|that|it|these|those|the following)"
BEFORE_RECALL = (
    "i|we|you|they|it|to|not|never|do|dont|doesnt|didnt|can|cant|cannot|could|will|wont|would|should|might|even|still"
)
RECALLING = (
    r"-| (?:when(?! \w+ing)|what|how|why|where|which|who|if|whether|me|last|yesterday|earlier|back|to"
    r"|\w+ing (?:this|that|it)"
    r"|(?!that )(?:\w+ )?(?:checkbox|button|option|toggle|feature)"
    r"|(?:the |each |their |a )?(?:last|selected|chosen|current|previous|users?|scroll|password|token)"
    r"(?! (?:\w+ ){0,2}(?:is|are|has|must|needs|expires?|can))"
    r"|(?:the|that) (?!(?:the|a|an|we|i|you|our|all|any|every) )(?:\w+ ){1,2}"
    r"(?:(?:we|you|i) (?:\w+ed|had|wrote|made|did|saw|were)|from (?:yesterday|earlier|before|last|the other)))\b"
)
