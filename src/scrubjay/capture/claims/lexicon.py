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


# Alternatives, of which a project mostly has one.
RIVALS = groups("""
npm pnpm yarn bun
pip poetry uv pipenv pdm conda hatch
black ruff yapf autopep8 flake8 pylint
eslint biome tslint oxlint
mypy pyright pyre
pytest unittest nose
jest vitest mocha jasmine ava karma
cypress playwright selenium puppeteer
webpack vite rollup esbuild parcel turbopack rspack
maven gradle bazel cmake meson sbt
gcc clang msvc
postgres mysql mariadb sqlite mongodb dynamodb cockroachdb oracle cassandra
redshift snowflake bigquery databricks clickhouse duckdb
redis memcached valkey
kafka rabbitmq sqs nats pulsar kinesis
celery dramatiq rq sidekiq resque bullmq
elasticsearch opensearch solr meilisearch typesense algolia
faiss pgvector pinecone qdrant weaviate milvus
jenkins circleci travis github_actions gitlab_ci buildkite teamcity
github gitlab bitbucket gitea
aws gcp azure heroku vercel netlify fly.io hetzner digitalocean
cloudfront cloudflare fastly akamai
terraform pulumi cloudformation opentofu cdk
docker podman
nginx caddy apache traefik haproxy envoy
react vue svelte angular preact
redux zustand mobx jotai recoil
tailwind styled-components sass scss bootstrap
django flask fastapi rails laravel fastify nestjs
prisma drizzle typeorm sequelize knex
flyway liquibase alembic
pandas polars
pytorch tensorflow jax
airflow dagster prefect
looker metabase tableau superset
sentry rollbar bugsnag
datadog new_relic dynatrace
pagerduty opsgenie
auth0 okta keycloak cognito clerk
stripe adyen braintree paypal
sendgrid mailgun postmark ses
jira linear trello asana youtrack
confluence notion
slack discord mattermost
figma sketch
python java kotlin rust golang typescript javascript ruby php scala elixir swift
json yaml toml xml csv parquet avro protobuf msgpack flatbuffers
grpc graphql soap
bcrypt argon2 argon2id scrypt pbkdf2
ubuntu debian alpine centos fedora
camelcase snake_case kebab-case pascalcase
uppercase lowercase
tabs spaces
semver calver
little-endian big-endian
utc cet est pst gmt local_time
dollars cents euros
seconds milliseconds microseconds nanoseconds
monday tuesday wednesday thursday friday saturday sunday
january february march april june july august september october november december
red orange yellow green teal blue purple pink grey
mit apache-2.0 gpl agpl bsd mpl
manually automatically
true false
single double
long short brief verbose concise detailed
english german french spanish russian chinese japanese
""")
# Of these a project may well have several.
SHARED_RIVALS = frozenset(
    f"like {group}" for group in listed("python json postgres aws ubuntu grpc red monday january english seconds")
)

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

SYNONYMS = {
    word: group
    for word, group in groups("""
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
""").items()
}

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
accept answer authenticate belong bind block branch build cache call cap close come compile connect contain copy cost
count default define depend deploy emit encode end exist expect expire expose fail fetch filter fire fit flush follow
format handle happen hash hold host import include land last lead lint listen live load lock log maintain manage match
mean merge name need offer own page paginate pass pin point poll post prefix process produce promise provide publish
pull push query reach rebase receive refresh reject release render reply report require respond retry return review
rotate save scale scrape serve share ship sign sit sort speak squash start stay store support sync tag talk target test
throw time track train trigger validate version wait want win work
""")
# The subject of these is the value: "Dana owns billing".
ROLES = listed("owns maintains leads handles manages formats lints hosts")
# These take any number of objects, so a second one does not rule out the first.
OPEN_VERBS = stems("""
support include contain accept allow need require depend import export expose offer call send show display check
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
