"""A cause that the agent gave, and takes back later in the session, was only a guess."""

from scrubjay.capture.noticing.prose import statements_in
from scrubjay.capture.remember.language import Words
from scrubjay.record import Record
from scrubjay.search.filler import FILLER
from scrubjay.store import Project, Store
from scrubjay.store.terms import query_terms
from scrubjay.store.versions import PART

RECORDS_READ = 40
WITHDRAWN = Words(
    "(?:i|(?:my|the) (?:earlier |first |last |previous |original )?(?:diagnosis|theory|guess|explanation)) was"
    " (?:wrong|mistaken|incorrect)|i misdiagnosed|red herring|(?:real|actual|true) (?:root )?(?:cause|problem|culprit)"
)
RULED_OUT = Words(
    "(?:^(?:so |but )?(?:its|(?:it|the (?:cause|problem)) (?:is|was))(?: not|nt| never)|nothing to do with) (.{1,30})$"
    "|^(.{1,30}) (?:is|was)(?: not|nt) the (?:cause|problem|issue|culprit)"
)


def take_back(store: Store, project: Project, reply: Record) -> None:
    """The causes that it names, or if it names none, the last."""
    said = "\n".join(each.clauses for each in statements_in(reply.text))
    named = [terms for found in RULED_OUT.regex.findall(said) if (terms := set(query_terms(" ".join(found))) - FILLER)]
    if not (reply.session and (named or WITHDRAWN.search(said))):
        return
    told = store.sessions.told(project, reply.session, None, RECORDS_READ)
    own = [each for each in told if each.data.get("by") == "agent" or each.is_observation]
    fixes = [each for each in own if each.kind == "fix" and each.status == "active"]
    earlier = [each for each in fixes if each.parent != reply.id and each.happened_at <= reply.happened_at]
    guesses = [each for each in earlier if any(terms <= set(query_terms(each.text)) for terms in named)]
    latest = [each for each in earlier if each.parent == earlier[-1].parent]
    if guesses := guesses or (latest if WITHDRAWN.search(said) else []):
        voice = next((each for each in fixes if each.parent == reply.id), reply)
        weights = {each.parent or "": PART for each in guesses} | {each.id: 1 for each in guesses}
        store.versions.link(voice.id, "supersedes", weights)
