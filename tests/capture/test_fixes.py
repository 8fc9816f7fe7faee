import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubjay.capture import runs
from scrubjay.capture.fixes import LOOK_BACK, find_fix
from scrubjay.privacy import Door
from scrubjay.record import Draft
from scrubjay.settings import Settings

TESTS_FAIL = "FAILED tests/test_cart.py::test_total - AssertionError\n1 failed, 40 passed"

FIXES = [
    # The environment.
    ("sh check.sh", "error: out of memory in full profile", "CHECK_PROFILE=lean sh check.sh"),
    ("npm run build", "ERR_OSSL_EVP_UNSUPPORTED", "NODE_OPTIONS=--openssl-legacy-provider npm run build"),
    ("pytest", "ModuleNotFoundError: No module named 'shop'", "PYTHONPATH=src pytest"),
    ("pytest", "ModuleNotFoundError: No module named 'shop'", "export PYTHONPATH=src && pytest"),
    ("go build ./...", "cgo: C compiler not found", "env CGO_ENABLED=0 go build ./..."),
    ("RAILS_ENV=dev rake db:migrate", "database is not configured", "RAILS_ENV=development rake db:migrate"),
    ("make test", "connection refused", "make test DB_PORT=5433"),
    # What runs the program.
    ("pytest -q", "bash: pytest: command not found", "uv run pytest -q"),
    ("pytest tests/", "ModuleNotFoundError: No module named 'shop'", "python -m pytest tests/ -v"),
    ("python -m pytest", "No module named pytest", "poetry run pytest"),
    ("pytest", "bash: pytest: command not found", ".venv/bin/pytest"),
    ("python manage.py migrate", "bash: python: command not found", "python3 manage.py migrate"),
    ("python3 build.py", "SyntaxError: invalid syntax", "python3.12 build.py"),
    ("pip install httpx", "error: externally-managed-environment", "uv pip install httpx"),
    ("tsc --noEmit", "tsc: command not found", "npx tsc --noEmit"),
    ("rspec", "Gem::LoadError", "bundle exec rspec"),
    ("./deploy.sh staging", "bash: ./deploy.sh: Permission denied", "bash deploy.sh staging"),
    ("sh setup.sh", "setup.sh: 3: [[: not found", "bash setup.sh"),
    ("apt-get install -y jq", "E: Could not open lock file", "sudo apt-get install -y jq"),
    ("playwright test", "Missing X server or $DISPLAY", "xvfb-run playwright test"),
    ("rails db:migrate", "could not translate host name", "docker compose exec web rails db:migrate"),
    # Another program for the same job.
    ("npm install", 'Unsupported URL Type "workspace:"', "pnpm install"),
    ("npm run build", "This project is set up for yarn", "yarn build"),
    ("docker-compose up -d", "docker-compose: command not found", "docker compose up -d"),
    ("docker build .", "Cannot connect to the Docker daemon", "podman build ."),
    ("gradle build", "Unsupported class file major version", "./gradlew build"),
    ("node seed.ts", 'Unknown file extension ".ts"', "npx tsx seed.ts"),
    ("terraform plan", "zsh: command not found: terraform", "tofu plan"),
    # A step before it.
    ("npm test", "ENOENT: no such file, open 'package.json'", "cd web && npm test"),
    ("cd client && npm test", "cd: client: No such file or directory", "cd web && npm test"),
    ("cd web && npm test", "cd: web: No such file or directory", "npm test"),
    ("pytest", "pytest: command not found", "source .venv/bin/activate && pytest"),
    ("pytest", "pytest: command not found", ". .venv/bin/activate; pytest 2>&1"),
    ("cd web && npm test", "Cannot find module './gen/api'", "cd web && npm run codegen && npm test"),
    ("./run.sh", "Permission denied", "chmod +x run.sh && ./run.sh"),
    ("git push", "! [rejected] main -> main (fetch first)", "git pull --rebase && git push"),
    ("npm ci && npm test", "ERESOLVE could not resolve", "npm ci --legacy-peer-deps && npm test"),
    # Options.
    ("npm install", "ERESOLVE unable to resolve dependency tree", "npm install --legacy-peer-deps"),
    ("git push", "fatal: The current branch has no upstream branch", "git push -u origin cart"),
    ("cargo build", "error[E0432]: unresolved import", "cargo build --features postgres"),
    ("go test ./...", "build constraints exclude all Go files", "go test -tags integration ./..."),
    ("docker build -t shop .", "no match for platform", "docker build --platform linux/amd64 -t shop ."),
    ("jest", "JavaScript heap out of memory", "jest --runInBand"),
    ("make -j8", "cc1plus: out of memory", "make -j2"),
    ("vite --port 3000", "Error: Port 3000 is already in use", "vite --port 3001"),
    ("sh check.sh --profile full", "out of memory", "sh check.sh --profile lean"),
    ("pytest --cov", "error: unrecognized arguments: --cov", "pytest"),
    ("yarn install --frozen-lockfile", "Unknown option --frozen-lockfile", "yarn install --immutable"),
    ("make", "No targets specified and no makefile found", "make -C build"),
    # A name that was wrong or left out.
    ("npm build", 'Unknown command: "build"', "npm run build"),
    ("npm run tests", 'npm error Missing script: "tests"', "npm run test:unit"),
    ("make tests", "make: *** No rule to make target 'tests'.  Stop.", "make test"),
    ("git push origin master", "error: src refspec master does not match any", "git push origin main"),
    ("apt-get install libpq", "E: Unable to locate package libpq", "apt-get install libpq-dev"),
    ("python release.py", "usage: release.py CHANNEL", "python release.py stable"),
    ("sh check.sh", "out of memory", "sh check.sh lean"),
    ("sh deploy.sh", "the CDN timed out", "sh deploy.sh --skip-cdn"),
]

NOT_FIXES = [
    # Something else was run.
    ("mypy src", "src/cart.py:3: error: Missing return statement", "ruff check src"),
    ("eslint .", "2 problems (2 errors)", "prettier ."),
    ("npx eslint src", "error: 'x' is not defined", "npx tsc src"),
    ("pytest", TESTS_FAIL, "mypy"),
    ("pytest", TESTS_FAIL, "pyright"),
    ("npm test", "Tests: 1 failed", "npm run lint"),
    ("npm run test:e2e", "Error: test:e2e failed", "npm run test:unit"),
    ("npm run lint", 'Missing script: "lint"', "npm run build"),
    ("cargo test", "error: test failed", "cargo build"),
    ("git push", "rejected", "git fetch"),
    ("pytest tests/test_cart.py", TESTS_FAIL, "pytest tests/test_card.py"),
    ("python a.py", 'File "a.py", line 1\nNameError', "python b.py"),
    ("./test_a.sh", "failed", "./test_b.sh"),
    ("node --test cart.test.js", "not ok 1 - cart.test.js", "node --test user.test.js"),
    ("cd web && npm test", "Tests: 1 failed", "cd api && npm test"),
    ("python -c 'import yaml'", "ModuleNotFoundError: No module named 'yaml'", "python -c 'import json'"),
    ("psql -c 'select nme from users'", 'column "nme" does not exist', "psql -c 'select name from users'"),
    ("python - <<EOF\nimport a\nEOF", "ImportError", "python3 - <<EOF\nimport b\nEOF"),
    ("pytest", TESTS_FAIL, "which pytest"),
    ("pytest", TESTS_FAIL, "pip install pytest"),
    ("pytest", TESTS_FAIL, "git add pytest"),
    # Less was run.
    ("pytest", TESTS_FAIL, "pytest tests/test_user.py"),
    ("pytest", TESTS_FAIL, "pytest -k 'not total'"),
    ("pytest", TESTS_FAIL, "python -m pytest -m 'not slow'"),
    ("pytest", TESTS_FAIL, "pytest --ignore=tests/test_cart.py"),
    ("sh test.sh", TESTS_FAIL, "sh test.sh unit"),
    ("pytest -k total", TESTS_FAIL, "pytest -k login"),
    ("jest", "1 failed", "jest --testPathPattern=user"),
    ("go test ./...", "FAIL", "go test -run=TestUser ./..."),
    ("cargo test", "test failed", "cargo test -p core"),
    ("cargo test", "test failed", "cargo test --no-run"),
    ("mvn package", "There are test failures", "mvn package -DskipTests"),
    ("gradle build", "There were failing tests", "gradle build -x test"),
    ("npm run lint && npm test", "2 problems", "npm test"),
    ("terraform apply", "Error: invalid provider", "terraform apply -help"),
    ("npm publish", "403 Forbidden", "npm publish --dry-run"),
    # The check was switched off, or overruled.
    ("git commit -m wip", "pre-commit hook failed", "git commit --no-verify -m wip"),
    ("git commit -m wip", "pre-commit hook failed", "HUSKY=0 git commit -m wip"),
    ("git commit -m wip", "pre-commit hook failed", "SKIP=mypy git commit -m wip"),
    ("git push", "rejected", "git push --force"),
    ("git push", "rejected", "git push -f"),
    ("git branch -d cart", "error: the branch 'cart' is not fully merged", "git branch -D cart"),
    ("curl https://shop.test", "SSL certificate problem", "curl -k https://shop.test"),
    ("ruff check .", "Found 3 errors", "ruff check --fix ."),
    ("ruff check .", "Found 3 errors", "ruff check --exit-zero ."),
    ("ruff format --check .", "Would reformat: cart.py", "ruff format ."),
    ("prettier --check .", "Code style issues found", "prettier --write ."),
    ("mypy --strict src", "Found 3 errors", "mypy src"),
    ("mypy src", "Found 3 errors", "mypy --ignore-missing-imports src"),
    ("jest", "1 snapshot failed", "jest -u"),
    # The exit code is no longer the command's.
    ("pytest", TESTS_FAIL, "pytest || true"),
    ("pytest", TESTS_FAIL, "uv run pytest 2>&1 | tail -20"),
    ("pytest", TESTS_FAIL, "uv run pytest; echo done"),
    ("npm start", "EADDRINUSE", "PORT=3001 npm start &"),
    # It passed by luck, or because the code was changed.
    ("pytest", TESTS_FAIL, "pytest -vvv"),
    ("pytest", TESTS_FAIL, "pytest -xvs --tb=short"),
    ("pytest", TESTS_FAIL, "pytest --tb short --color=no > out.txt"),
    ("pytest", TESTS_FAIL, "timeout 60 pytest"),
    ("cargo test", "test failed", "RUST_BACKTRACE=1 cargo test"),
    ("npm test", "1 failed", "npm run test"),
    ("pytest", TESTS_FAIL, "sed -i s/1/2/ cart.py && pytest"),
    ("pytest", TESTS_FAIL, "git stash && pytest"),
    # Looking around.
    ("grep -r total src", "", "grep -ri total src"),
    ("ls build", "No such file or directory", "ls -a build"),
    ("git diff --quiet", "", "git diff --stat"),
    ("git log main", "fatal: unknown revision main", "git log master"),
    ("python --version", "python: command not found", "python3 --version"),
]


def run(name, arguments, output="", exit=None):
    door, call = Door(Settings()), runs.Call(name, arguments, output, exit)
    data = call.data(door).model_dump(exclude_defaults=True)
    return Draft(kind="run", origin="tool", source="test", text=runs.describe(call, door), data=data)


def shell(command, output="", exit=0):
    return run("bash", {"command": command}, output, exit)


@pytest.mark.parametrize(("failed", "output", "worked"), FIXES)
def test_a_form_that_then_works_is_a_fix(failed, output, worked):
    fix = find_fix(shell(worked), [shell(failed, output, 1)])
    assert fix and fix.data == {"failed": failed, "worked": worked}


@pytest.mark.parametrize(("failed", "output", "worked"), NOT_FIXES)
def test_a_success_that_teaches_nothing_is_no_fix(failed, output, worked):
    assert find_fix(shell(worked), [shell(failed, output, 1)]) is None


def test_a_fix_gives_both_forms_and_the_line_that_complained():
    worked = shell("uv run pytest")
    fix = find_fix(worked, [shell("pytest", "collecting\nImportError: no module shop\n1 warning", 2)])
    assert fix.text == "`uv run pytest` worked where `pytest` had failed.\nThe error was: ImportError: no module shop"
    assert (fix.kind, fix.origin, fix.parent) == ("fix", "inferred", worked.id)


@pytest.mark.parametrize(
    ("between", "credited"),
    [
        (lambda: run("read", {"filePath": "pyproject.toml"}), True),
        (lambda: shell("cat pyproject.toml | head"), True),
        (lambda: shell("git status && uv --version"), True),
        (lambda: shell("sed -n 1,20p Makefile 2>/dev/null"), True),
        (lambda: shell("tox", "tox: command not found", 127), True),
        (lambda: run("edit", {"filePath": "cart.py"}), False),
        (lambda: run("apply_patch", {"patchText": "*** Update File: cart.py"}), False),
        (lambda: run("task", {"prompt": "Mend the tests"}), False),
        (lambda: shell("sed -i s/1/2/ cart.py"), False),
        (lambda: shell("echo 'X = 1' >> cart.py"), False),
        (lambda: shell("cp .env.example .env"), False),
        (lambda: shell("pip install httpx"), False),
        (lambda: shell("git checkout main"), False),
        (lambda: shell("pytest"), False),
        (lambda: shell("uv run pytest", "failed", 1), False),
    ],
)
def test_the_command_gets_the_credit_only_if_nothing_else_changed(between, credited):
    fix = find_fix(shell("uv run pytest"), [shell("pytest", "ImportError", 2), between()])
    assert bool(fix) == credited


@pytest.mark.parametrize(("first", "second"), [(0, 0), (1, 1), (1, None), (None, 0)])
def test_the_first_must_fail_and_the_second_work(first, second):
    assert find_fix(shell("uv run pytest", exit=second), [shell("pytest", exit=first)]) is None


def test_a_failure_long_ago_is_not_paired():
    earlier = [shell("pytest", "ImportError", 2), *[shell("ls")] * LOOK_BACK]
    assert find_fix(shell("uv run pytest"), earlier) is None
    assert find_fix(shell("uv run pytest"), earlier[:-1])


PIECES = [*"'\"\\\n;|&()<>#-", "&&", "--", "A=1", "cd", "env", "sudo", "timeout", "npm", "run", "python", "-m", "git"]
COMMANDS = st.lists(st.sampled_from(PIECES), max_size=6).map(" ".join)


@given(COMMANDS, COMMANDS)
def test_any_two_commands_can_be_compared_and_none_mends_itself(first, second):
    assert find_fix(shell(first), [shell(first, "error", 1)]) is None
    fix = find_fix(shell(second), [shell(first, "usage: not found", 1)])
    assert fix is None or fix.data == {"failed": first, "worked": second}
