import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrubjay.capture.claims import claims_in, compare
from scrubjay.embedding import model_files
from scrubjay.embedding.local import LocalModel

CORRECTIONS = [
    ("We release from stable-7.", "we now release from stable-8"),
    ("Remember that we release from stable-7.", "We release from stable-8."),
    ("Release branch: stable-7", "Release branch: stable-8"),
    ("We deploy from the main branch.", "We now deploy from the release branch."),
    ("The API listens on port 8080.", "The API listens on port 9090."),
    ("auth-service runs on port 8080.", "auth runs on port 9090."),
    ("The billing-service listens on port 8080.", "The billing service now listens on port 9090."),
    ("The API gateway listens on port 8080.", "The api-gateway now listens on port 9090."),
    ("The rate_limit is 100.", "The rate limit is now 200."),
    ("Every source file needs the copyright header.", "Per-file copyright headers aren't required any longer."),
    ("help text wraps at 80 columns", "Wrap width for --help is 100."),
    ("billing-api listens on port 8080.", "billing moved from port 8080 to 9090."),
    ("api-gateway runs on port 8080.", "api runs on port 9090, not 8080."),
    ("The rate limit file is rate_limit.py.", "The rate limit file is rate-limit.py."),
    ("The shop api logs are in /var/log/shop-api.", "The shop api logs are in /var/log/shop_api."),
    ("We use docker-compose.", "We switched from docker-compose to docker compose."),
    ("The app is called shop-front.", "The app is now called Shop Front."),
    ("The base image is python-slim 3.11.", "The base image is now python 3.12."),
    ("The port is 8080.", "My mistake. The port is 8081."),
    ("The staging database is on port 5432.", "Actually, the staging database is on port 5433."),
    ("The cache TTL is 5 minutes.", "The cache TTL is one hour."),
    ("Backups run at 01:00.", "Backups were rescheduled to 4am."),
    ("Logs are written to /var/log/shop.", "Logs are written to /srv/logs."),
    ("The project needs Node 18.", "The project needs Node 20."),
    ("The default branch is master.", "The default branch is main."),
    ("The primary region is Dublin.", "The primary region is Frankfurt."),
    ("Secrets are stored in Keybox.", "Secrets are now stored in Lockbox."),
    ("Dana owns the billing service.", "Priya owns the billing service now."),
    ("The API is on 8080 and the database on 5432.", "The API is on 9090."),
    ("We use npm.", "We use pnpm."),
    ("Use tabs for indentation.", "Use spaces for indentation."),
    ("Run the tests with `make test`.", "Run the tests with `just test` from now on."),
    ("We use Redis for the job queue.", "We dropped Redis for RabbitMQ."),
    ("We use Frobnik for reports.", "we dropped frobnik for quuxly"),
    ("We use Frobnik.", "We replaced Frobnik with Quuxly."),
    ("The docs are built with Sphinx.", "We switched the docs from Sphinx to MkDocs."),
    ("Secrets are stored in Vault.", "We no longer use Vault."),
    ("Prices include VAT.", "Prices don't include VAT."),
    ("Never commit the lockfile.", "Always commit the lockfile."),
    ("Don't mock the database in tests.", "It's fine to mock the database in tests now."),
    ("Der Server läuft auf Port 8080.", "Der Server läuft jetzt auf Port 9090."),
    ("El tiempo de espera es de 30 segundos.", "El tiempo de espera es de 60 segundos."),
    ("Le délai est de 30 secondes.", "Le délai est maintenant de 60 secondes."),
    ("Сервер слушает порт 8080.", "Сервер теперь слушает порт 9090."),
    ("服务端口是8080。", "服务端口现在是9090。"),
    ("タイムアウトは30秒です。", "タイムアウトは60秒です。"),
]
LOOK_ALIKES = [
    ("The auth service listens on port 8001.", "The search service now listens on port 8002."),
    ("Redis listens on 6379.", "Memcached now listens on 11211."),
    ("Cherry-pick SHOP-1412 to release-3.2.", "Cherry-pick SHOP-1507 to release-3.2."),
    ("Thanks for the help with the invoice page!", "Thanks, the invoice page is a real help."),
    ("api-gateway runs on port 8080.", "api runs on port 9090."),
    ("api runs on port 8080.", "api-gateway now runs on port 9090."),
    ("api-gateway runs on port 8080.", "api listens on port 9090."),
    ("user-service runs on port 8080.", "user-service-test runs on port 9090."),
    ("The timeout is 30 seconds for api-gateway.", "The timeout is 60 seconds for api."),
    ("The timeout is 30s in api-gateway.", "The timeout is 60s in api."),
    ("The api-gateway timeout is 30s.", "The timeout for api is 60s."),
    ("api-gateway runs on port 8080.", "The api service runs on port 9090."),
    ("api-gateway requires auth.", "api does not require auth."),
    ("api-gateway uses Redis.", "api no longer uses Redis."),
    ("api-gateway is enabled.", "api is disabled."),
    ("batch_size is 32.", "The eval batch size is 64."),
    ("rate_limit is 100.", "The login rate limit is 5."),
    ("We pin react-router to 6.2.", "We pin react at 18.3."),
    ("We pin react-router to 6.2.", "We pin react to 18.3."),
    ("Use eslint-plugin-import 2.29.", "Use eslint 9.1."),
    ("worker-1 listens on 8001", "worker-2 listens on 8002"),
    ("Worker 1 listens on 8001.", "Worker 2 now listens on 8002."),
    ("Note 1 is about caching.", "Note 2 is about caching."),
    ("Note 1: the cache holds 5 entries.", "Note 2: the cache holds 6 entries."),
    ("Ticket 12 is about login.", "Ticket 13 is about billing."),
    ("The crash is tracked in ticket 12.", "The crash is tracked in ticket 13."),
    ("Port 8080 is open.", "Port 8081 is open."),
    ("12 tests passed", "14 tests passed"),
    ("All 12 tests pass.", "All 14 tests pass now."),
    ("The build took 40s.", "The build took 55s."),
    ("There are 3 errors left.", "There are 2 errors left."),
    ("The timeout in staging is 10s.", "The timeout in production is 30s."),
    ("The connect timeout is 5s.", "The read timeout is now 30s."),
    ("Stale PRs are closed after 30 days.", "Stale issues are closed after 90 days."),
    ("Logs are kept for 30 days.", "Audit logs are kept for 365 days."),
    ("The worker has 4 threads.", "The worker retries 3 times."),
    ("The worker has 2 GB of memory.", "The worker now writes CSV."),
    ("We use Redis for caching.", "We now use Redis for rate limiting."),
    ("We use Postgres.", "We use SQLite."),
    ("The importer supports CSV.", "The importer now supports XML."),
    ("Never deploy on Friday.", "Never deploy on Sunday."),
    ("Never use eval.", "Never use pickle."),
    ("Never force push to main.", "You can force push to feature branches."),
    ("Backups go to /mnt/a.", "Backups now go to /mnt/b too."),
    ("All endpoints need a token.", "/healthz is the one exception to the token rule."),
    ("The package manager is pnpm.", "We dropped yarn for pnpm."),
    ("The API listens on port 9090.", "The API moved from port 8080 to 9090."),
    ("Don't use default exports.", "We no longer use default exports."),
    ("The timeout is 30s.", "set the timeout to 5s and rerun"),
    ("The timeout is 30s.", "Maybe the timeout is 5s."),
    ("The bug is in parser.py.", "The bug is in lexer.py."),
    ("We run billing on port 8001.", "We now run search on port 8002."),
    ("Der Server 1 läuft auf Port 8080.", "Der Server 2 läuft auf Port 8080."),
    ("订单服务端口是8080。", "支付服务端口是9090。"),
]


@pytest.fixture(scope="module")
def embed():
    model = LocalModel(model_files.find())
    return lambda texts: model.embed(texts, 30)


def verdicts(earlier, later, embed=None):
    return {compare(old, new, embed) for old in claims_in(earlier) for new in claims_in(later)}


@pytest.mark.parametrize(("earlier", "later"), CORRECTIONS)
def test_plain_corrections_are_caught_and_without_the_model_at_least_listed(earlier, later, embed):
    assert "replaces" in verdicts(earlier, later, embed) and {"replaces", "conflicts"} & verdicts(earlier, later)


@pytest.mark.parametrize(("earlier", "later"), LOOK_ALIKES)
def test_look_alikes_both_stay(earlier, later, embed):
    assert not {"replaces", "repeats"} & (verdicts(earlier, later) | verdicts(earlier, later, embed))


@pytest.mark.parametrize(
    ("earlier", "later", "verdict"),
    [
        ("The cache TTL is 60 seconds.", "the cache TTL is now one minute", "repeats"),
        ("Never use eval.", "Do not use eval.", "repeats"),
        ("We use Postgres.", "We use SQLite.", "conflicts"),
        ("We use Vite.", "CI is now fast.", None),
        ("The offset is 5.", "The offset is -5.", "replaces"),
    ],
)
def test_verdict(earlier, later, verdict):
    assert verdicts(earlier, later) == {verdict}


def test_a_note_is_taken_to_last_though_it_reads_like_a_task():
    assert claims_in("Set the DSN through DATABASE_URL.") == []
    assert claims_in("Set the DSN through DATABASE_URL.", is_note=True)


@pytest.mark.parametrize(("earlier", "later"), [CORRECTIONS[0], LOOK_ALIKES[0]])
def test_the_model_is_not_asked_needlessly(earlier, later):
    verdicts(earlier, later, lambda texts: pytest.fail(f"Embedded {texts}"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Fix the login. The port is 8080. Why is it slow?", [("The port is 8080.", False)]),
        ("My mistake. The port is 8081.", [("My mistake. The port is 8081.", True)]),
        (
            "- Never use eval\n- We dropped Yarn for pnpm",
            [("Never use eval", False), ("We dropped Yarn for pnpm", True)],
        ),
        ("Old rows are deleted every night.", [("Old rows are deleted every night.", False)]),
    ],
)
def test_claims(text, expected):
    assert [(claim.text, claim.announces) for claim in claims_in(text)] == expected


@pytest.mark.parametrize(
    "text",
    [
        "is the port 8080",
        "We could move to pnpm.",
        "I'll switch the port to 9090.",
        "add pagination to /api/orders, 50 per page",
        "now run the tests",
        "Use port 9090 for now.",
        "thanks, that did it",
        "Updated the README.",
        "```\nThe port is 8080.\n```",
        "ERROR: the port is 8080",
        "timeout = 30",
        "把端口改为9090",
    ],
)
def test_no_claim(text):
    assert claims_in(text) == []


WORDS = "We the is not now dropped for from to and instead of sorry, 5 ٣ s İ ſ K 1e9 v2 `a` /x , . : ( - ' 是 ist"
TEXTS = st.text(max_size=60) | st.lists(st.sampled_from(WORDS.split()), max_size=14).map(" ".join)


@settings(max_examples=100, deadline=None)
@given(TEXTS, TEXTS)
def test_any_text_gives_slices_that_compare(earlier, later):
    assert all(claim.text in earlier for claim in claims_in(earlier))
    verdicts(earlier, later)
    assert verdicts(earlier, earlier) == set() or "repeats" in verdicts(earlier, earlier)


@pytest.mark.parametrize("piece", ["a", " ", "1.", "not ", "`", "a-", "是", "moved from , ", "x is 1 " * 50 + "\n"])
def test_long_odd_text_is_quick(piece):
    started = time.process_time()
    claims = claims_in(piece * (64_000 // len(piece)))
    for claim in claims[:3]:
        compare(claims[0], claim, None)
    assert time.process_time() - started < 2
