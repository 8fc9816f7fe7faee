"""Families of values that stand in for each other. A line is a family."""

from .lexicon import groups, listed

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
utc cet pst gmt local_time
dollars cents euros
seconds milliseconds microseconds nanoseconds
monday tuesday wednesday thursday friday saturday sunday
january february march april june july august september october november december
red orange yellow green teal blue purple pink grey
mit apache-2.0 gpl agpl bsd mpl
manually automatically
true false
ansible puppet chef saltstack
kubernetes nomad ecs
helm kustomize
argocd flux spinnaker
vault doppler sops 1password
koin hilt dagger
retrofit ktor okhttp alamofire
coil glide picasso
cocoapods carthage spm
swiftui uikit
flutter react_native xamarin ionic
realm core_data swiftdata
musl glibc
openssl rustls boringssl mbedtls wolfssl
gtest googletest catch2 doctest
conan vcpkg
freertos zephyr
tokio async-std
junit testng
httpx aiohttp urllib3 axios
moment dayjs date-fns luxon
zod yup joi valibot
sphinx mkdocs docusaurus vitepress
hugo jekyll gatsby astro next.js nuxt remix sveltekit
lerna nx turborepo
husky lefthook
dependabot renovate
launchdarkly unleash flagsmith
mixpanel amplitude posthog plausible matomo google_analytics
crowdin lokalise transifex weblate
loki splunk graylog papertrail
jaeger zipkin tempo
mlflow wandb neptune clearml
xgboost lightgbm catboost
adam adamw sgd
fivetran airbyte meltano
s3 gcs minio r2
gzip zstd brotli lz4 snappy
jpeg png webp avif svg
md5 sha1 sha256 sha-1 sha-256 blake3
websockets websocket sse
bash zsh powershell
vim neovim emacs vscode
gunicorn uwsgi uvicorn
twilio vonage
zendesk intercom freshdesk
statically dynamically
synchronous asynchronous synchronously asynchronously
ascending descending
singular plural
portrait landscape
celsius fahrenheit
radians degrees
single double
long short brief verbose concise detailed
english german french spanish russian chinese japanese
""")
# Of these a project may well have several.
SHARED_RIVALS = frozenset(
    f"like {group}" for group in listed("python json postgres aws ubuntu grpc jpeg red monday january english seconds")
)
