"""Word lists. A line is a group, and an underscore joins the words of a phrase."""

from scrubjay.store.terms import ENGLISH_STOPS, stem


def listed(text: str) -> frozenset[str]:
    return frozenset(text.split())


def stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


def groups(text: str) -> dict[str, str]:
    """Each word's group, which goes by its first member."""
    return {word: line.split()[0] for line in text.strip().split("\n") for word in line.split()}


def stemmed(table: dict[str, str]) -> dict[str, str]:
    return {stem(word): stem(group) for word, group in table.items()}


# What tells two subjects of one sort apart.
QUALIFIERS = stemmed(
    groups("""
production staging development test qa sandbox preview canary debug release nightly
frontend backend mobile web desktop admin
server client
ios android windows macos linux
read write connect idle
upload download import export
inbound outbound
internal external public private
minimum maximum default
primary secondary replica
training evaluation validation inference
unit integration e2e smoke
request response
input output
access refresh
free paid enterprise trial
eu usa asia uk
soft hard
width height
cpu memory disk gpu
start end
first last
success failure
light dark
""")
)

SYNONYMS = groups("""
production prod
development dev
database db databases dbs
configuration config conf configs
repository repo repos
kubernetes k8s
postgres postgresql pg
mongodb mongo
javascript js
typescript ts
maximum max cap limit capped limited limits ceiling
minimum min oldest
memory mem ram
dependency deps dep
environment env
documentation docs doc
application app apps
directory dir folder folders
certificate cert certs
color colour colours
license licence
pr prs pull_request pull_requests merge_request
login logins signin sign-in log_in sign_in signing_in
timeout time_out times_out
manually manual by_hand handwritten hand-written
automatically automatic auto automated
macos mac
backend back-end
frontend front-end
evaluation eval
e2e end-to-end
inbound incoming
outbound outgoing
expire expiry expiration ttl lifetime
keep kept retention retained retain
approval approve approving
error exception exceptions
endpoint route routes
start begin begins
write written wrote
build built
send sent
milliseconds ms millis
january jan
february feb
august aug
september sept sep
october oct
november nov
december dec
monday mondays
tuesday tuesdays
wednesday wednesdays
thursday thursdays
friday fridays
saturday saturdays
sunday sundays
""")

AUXILIARIES = listed("is are was were has have had must should shall can cannot may will do does did am")
DETERMINERS = listed("the a an our my your their its this that these those each every all any some no")
PREPOSITIONS = listed(
    "in on at to for from with by of into onto under over through via as after before during within behind between "
    "against across per without until than off about"
)
SUBORDINATORS = listed("that which who when whenever if unless because since so while where until before after")
SPEAKERS = listed("we i you")
# Words that say nothing of what a statement is about.
LIGHT = (
    ENGLISH_STOPS
    | PREPOSITIONS
    | listed("""
use uses used using go goes going gone went get gets got make sure take takes live lives sit sits come comes need needs
run runs ran set put called named done always never every everything anything nothing one ones thing things way want
remember note fyi btw ok okay oh hey yes well really still already currently new old cannot may let please prefer
like ever either anymore instead rather longer today up out down back though however says said via etc
""")
)

# At the head of a sentence these are orders. The other verbs are as often nouns there.
ORDERS = listed("""
add allow apply ask avoid bump change check clean commit convert create delete disable do drop edit enable explain find
fix follow generate get give go implement increase indent install investigate keep leave let look lower make move open
prefer put raise read reduce refactor remove rename replace rerun restart revert rewrite run see send set show skip
split stop swap switch take tell treat try turn undo update upgrade use verify wrap write
""")
VERBS = ORDERS | listed("""
accept act aim answer appear archive arrive assign assume attach authenticate begin belong bind block boot branch
build bundle cache calculate call cap capture carry charge choose clear close collect come compile compress compute
configure connect consume contain control copy cost count cover decide declare decode default define deliver deny
depend deploy detect determine display download emit encode encrypt end enforce evict exclude execute exist expect
expire export expose extend fail feed fetch filter fire fit flush follow format forward grant group handle happen hash
hold host ignore import include index inherit insert issue join label land last launch lead limit link lint list
listen live load lock log maintain manage map mark match mean measure meet merge mirror mock mount name need notify
offer open order override own pack page paginate parse pass pay persist pick pin place play point poll post predict
prefix print process produce promise prompt protect provide proxy publish pull purge push query queue reach rebase
receive record redirect refresh register reject relay release rely remain render replicate reply report request
require reserve reset reside resize resolve respond restrict retry return review roll rotate round route sample save
scale scan schedule scrape search seed select serve share ship sign sit sleep sort speak specify spend squash start
stay store stream submit suffix supply support sweep sync tag talk target terminate test throw time top touch track
train transform translate triage trigger trust upload validate version wait want warn watch win work
""")
# The subject of these is the value: "Dana owns billing".
ROLES = listed("owns maintains leads triages handles manages formats lints hosts")
# These take any number of objects, so a second one does not rule out the first.
OPEN_VERBS = stems("""
support include contain accept allow need require depend import export expose offer call send show display print check
validate cache log handle cover list test track install add has have
""")
# A number after one of these is a name.
LABELS = listed("""
note ticket issue bug pr item step phase task story case option rule fact entry row line chapter section figure worker
shard customer tenant room sprint migration attempt round experiment invoice number decision adr rfc
""")
# A thing has one of each.
ATTRIBUTES = stems("""
name branch level policy mode format region zone timezone color theme font language version port path directory host url
address prefix suffix scheme strategy algorithm owner lead manager maintainer default provider engine framework library
encoding license style convention channel domain runner orm linter formatter
""")
# These may be left off a name: "the settings screen" is "settings".
HEADS = stems("""
screen page table column field service job cron task endpoint file suite test model pod cluster size length count number
interval limit maximum minimum time rate threshold policy rule flag setting version step message value
""")
# Statements on any two subjects share these.
GENERIC = stems("""
code file test service app application data user project repo system work time change add build server api page check
function default number value name list job tool team first last start end write read error
""")
