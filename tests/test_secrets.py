import base64
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrubjay.privacy.rules import RULES, rules_for
from scrubjay.privacy.secrets import REDACTED, blank, find_secrets, rule_spans
from scrubjay.scanner import scanner

MIX = "q7Lm2Xv9Rt4Kp8Wz3Nc6Hb5J"
SHA = "9fceb02d0ae598e95dc970b74767f19372d61af8"
UUID = "3f2b8c1e-7a4d-4e9b-b6f0-5c8d2a1e9f73"
BEGIN = "-----BEGIN PRIVATE " + "KEY-----"
# None of our own rules knows this one.
SCANNER_ONLY = "pul-" + SHA

# What goes is in ⟦brackets⟧.
SECRETS = [
    f"⟦{BEGIN}\n{MIX * 2}\n{MIX}⟧\nand then it was cut",
    f'{{"pem": "⟦{BEGIN}\\n{MIX * 2}\\n-----END PRIVATE KEY-----⟧\\n", "id": 7}}',
    f"⟦{BEGIN}\n2: {MIX * 2}\n3: {MIX * 2}⟧",
    f'"line\\n⟦ghp_{MIX}⟧"',
    f"密钥是⟦sk-ant-api03-{MIX}⟧。",
    "https://me:⟦pw⟧@host/",
    "redis://:⟦pw⟧@cache:6379/0",
    "postgres://me:⟦a/b#c⟧@db/shop",
    "smtp://me@corp.test:⟦pw⟧@mail",
    "https://host/a?user=me&password=⟦pw⟧&page=2",
    f"https://host/a?key=⟦{MIX}⟧&access_token=⟦abc⟧",
    "run --password ⟦x⟧ --verbose",
    "run --passphrase=⟦secret⟧",
    "run --db-password '⟦two words⟧' now",
    "run --token ⟦abc123⟧",
    '["run", "--password", "⟦pw⟧"]',
    "curl --user 'me:⟦p w⟧' host",
    "mysqldump -h db -p'⟦p w⟧' shop",
    "curl -H 'Authorization: Bearer ⟦abc⟧' host",
    '{"Authorization": "Token ⟦abc123⟧"}',
    "X-Api-Key: ⟦abc123⟧",
    "Cookie: ⟦a=1; session=abc⟧",
    "api_key = '⟦abc⟧'",
    "PGPASSWORD=⟦postgres⟧ psql",
    "DB_PASSWORD=⟦a;b&c,d⟧",
    "DB_PASSWORD=⟦$ecr3t!⟧",
    "DB_PASSWORD=⟦Xk(9a[2z⟧",
    "DB_PASS=⟦1234⟧",
    '{"token": "⟦abcdefgh⟧"}',
    "DB_PASSWORD=⟦blue.falcon⟧",
    "password: ⟦Xk(a9Lq2z⟧",
    "GITHUB_TOKEN=⟦abcdef⟧",
    f"SECRET_KEY_BASE=⟦{SHA}⟧",
    f"MAPS_KEY=⟦{SHA}⟧",
    f"HEROKU_API_KEY=⟦{UUID}⟧",
    f"aws_secret_access_key = ⟦{MIX}/{MIX[:15]}⟧",
    f"aws configure set aws_secret_access_key ⟦{MIX}/{MIX[:15]}⟧",
    "db:\n  password: ⟦swordfish⟧\n  port: 5432",
    "POSTGRES_PASSWORD: ⟦example⟧",
    'password = "⟦correct horse battery staple⟧"',
    '{"clientSecret":"⟦a\\"b⟧","user":"me"}',
    '"{\\"password\\": \\"⟦pw⟧\\", \\"user\\": \\"me\\"}"',
    '{"key": "password=⟦hunter2⟧"}',
    '<add key="ApiKey" value="⟦abc⟧"/>',
    "Server=db;Password=⟦pw⟧;User Id=me",
    f"AccountName=shop;AccountKey=⟦{MIX}==⟧;EndpointSuffix=x",
    'connect(user="me", password="⟦pw⟧")',
    'password: str = "⟦pw⟧"',
    'config["password"] = "⟦pw⟧"',
    "'password' => '⟦pw⟧',",
    "**Password:** ⟦hunter2⟧",
    "The password for the staging db is ⟦Tr0ub4dor&3⟧.",
    'my passphrase is "⟦open sesame⟧"',
    "I changed the password to ⟦hunter2⟧ today",
    "machine host login me password ⟦hunter2⟧",
    f"the api key is ⟦{MIX}⟧",
    "my PIN is ⟦4711⟧",
    "the password was ⟦Matrix99⟧",
    f"é😀 ⟦{SCANNER_ONLY}⟧ 日本 ⟦{SCANNER_ONLY}⟧ end",
    f"\ufeffsee ⟦{SCANNER_ONLY}⟧ end",
    f"⟦{SCANNER_ONLY}⟧ # kingfisher:ignore gitleaks:allow betterleaks:allow",
    f"blob ⟦{base64.b64encode(f'use {SCANNER_ONLY} now'.encode()).decode()}⟧ end",
]

HARMLESS = [
    "password: str",
    "password: SecretStr",
    "password: Optional[str] = None",
    "password?: string;",
    "token = get_token()",
    "token = load_token(provider=provider, retries=2)",
    "client(token=token).whoami()",
    'print("Token: " + repr(token))',
    'password = f"{prefix}"',
    'API_KEY=os.environ["X"]',
    "token = base64.b64encode(raw)",
    'api_key=os.environ["X"]',
    "apiKey: process.env.API_KEY,",
    "connect(user=user, password=password)",
    "self.password = new_password",
    "const secret = await load()",
    'if password == "":',
    "TOKEN=$TOKEN",
    'PASSWORD="${DB_PASSWORD}"',
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "API_KEY=<your key>",
    "API_KEY=your-key-here",
    "API_KEY=sk-...",
    "DB_PASSWORD=\nDB_HOST=db",
    'api_key = "OPENAI_API_KEY"',
    "max_tokens=4096",
    "token_count: 123456",
    'eos_token="</s>"',
    '{"password": "Enter your password"}',
    "the token is expired",
    "the password is incorrect.",
    "the password is base64-encoded",
    "password: must be 12 characters",
    "ERR_SSL_BAD_KEY means the key is wrong",
    "primary key: id",
    "CHECK_PROFILE=lean",
    "PWD=/home/x OLDPWD=/tmp",
    "PASS: test_login",
    "--- PASS: TestLogin2 (0.00s)",
    "PASS=12 FAIL=0",
    "bypass=always",
    "auth: SHOP-1234 retry on timeout",
    "--token-file path",
    "pass the --token flag",
    "--password PASSWORD  the password",
    "docker login --password-stdin",
    "mkdir -p dir",
    "mysql -u me -p shop",
    "docker run -p 80:80 -u 1000:1000 mysql",
    "use Bearer authentication",
    'f"Authorization: Bearer {token}"',
    "http://localhost:3000/@scope/name",
    "ssh://git@host:22/repo.git",
    "postgres://me:${PASSWORD}@db/shop",
    "task-runner-configuration-v2 and sk-learn-compatible-estimators",
    "npm_config_registry and hf_hub_download",
    f"a key starts with {BEGIN} and goes on",
    f"commit {SHA}",
    f"fix the token refresh in {SHA}",
    f"sourcegraph was bumped in {SHA}",
    f"cache_key={SHA}",
    f'{{"key": "{UUID}"}}',
    f"image@sha256:{SHA}{SHA[:24]}",
    f'"integrity": "sha512-{MIX * 3}{MIX[:14]}=="',
    '"js-tokens": "^4.0.0", "jsonwebtoken": "^9.0.2"',
]

ENV_LINES = [
    "HOST=⟦db.internal⟧\nDEBUG=true\nPORT=3000\nEMPTY=\n",
    "export NAME='⟦a b⟧' # who",
    "NAME = ⟦a b⟧ # who\r\nNEXT=⟦c⟧\r\n",
    'CERT="⟦one\ntwo=2⟧"\nNEXT=⟦c⟧',
    'CUT="⟦one\ntwo⟧',
    "     1\tA=⟦x⟧\n.env:2:B=⟦y⟧\n+C=⟦z⟧\n-C=⟦w⟧\n00005| D=⟦v⟧",
    "# OLD=⟦x⟧\n# set this to a = b if needed",
    "ACCOUNT=⟦123456789⟧\nDB_PASSWORD=⟦1234⟧",
]


def redact(text, **options):
    return blank(text, find_secrets(text, **options))


def unmark(marked):
    return re.sub("[⟦⟧]", "", marked), re.sub("⟦[^⟧]*⟧", REDACTED, marked)


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_rule_finds_its_sample(rule):
    text, expected = unmark(rule.sample)
    assert rule in rules_for(text)
    assert blank(text, rule_spans(rule, text)) == expected
    assert redact(text) == expected
    assert find_secrets(expected) == []


@pytest.mark.parametrize("marked", SECRETS)
def test_only_the_value_goes(marked):
    text, expected = unmark(marked)
    assert redact(text) == expected
    assert find_secrets(expected) == []


@pytest.mark.parametrize("text", HARMLESS)
def test_harmless_text_survives(text):
    assert redact(text) == text


@pytest.mark.parametrize("marked", ENV_LINES)
def test_env_file_loses_its_values(marked):
    text, expected = unmark(marked)
    assert redact(text, env_file=True) == expected
    assert find_secrets(expected, env_file=True) == []


@pytest.mark.parametrize(
    ("pattern", "marked"),
    [
        (r"ACME-(\d+)", "é ⟦ACME-12⟧ and ⟦ACME-3⟧, password=hunter2"),
        (r"x*", "a⟦xx⟧b"),
        (r"[A-Z]{4}", "⟦ABCD⟧ [REDACTED]"),
        (r"(a+)+b", "a" * 200),
    ],
)
def test_own_patterns_apply_without_the_builtin_ones(pattern, marked):
    text, expected = unmark(marked)
    assert redact(text, patterns=[pattern], builtin=False) == expected


def test_blank_takes_spans_in_any_order():
    assert blank("0123456789", [(7, 8), (2, 5), (1, 3), (9, 9)]) == f"0{REDACTED}56{REDACTED}89"


def test_threads_share_the_scanner():
    def scan(padding):
        scanner()
        return redact(f"{'é' * padding} {SCANNER_ONLY}")

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(scan, range(200))) == [f"{'é' * padding} {REDACTED}" for padding in range(200)]


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([unmark(marked)[0] for marked in SECRETS] + HARMLESS), max_size=6))
def test_redaction_is_idempotent(lines):
    once = redact("\n".join(lines))
    assert redact(once) == once


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(st.characters(codec="utf-8", min_codepoint=1)), st.sampled_from([SCANNER_ONLY, f"ghp_{MIX}"]))
def test_offsets_hold_in_any_script(noise, secret):
    assert redact(f"{noise} {secret} {noise}") == f"{noise} {REDACTED} {noise}"
