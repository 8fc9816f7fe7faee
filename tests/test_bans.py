"""Rules that a guard can check: found in the user's words by Python, and matched against calls in Node.js."""

import json
import random
import subprocess
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrubjay.capture.bans import Ban, bans_in

FORCE = "git push --force|-f"
RULES = {
    "Use pnpm, never npm.": ["npm"],
    "use pnpm not npm": ["npm"],
    "Use pnpm instead of npm": ["npm"],
    "From now on, use `rg` rather than `grep`.": ["grep"],
    "Never npm or yarn.": ["npm", "yarn"],
    "**Never** use npm, yarn, or bun in this repo": ["npm", "yarn", "bun"],
    "never use npm, pnpm only": ["npm"],
    "Don't use npm, use pnpm or bun.": ["npm"],
    "We use pnpm, npm and yarn are banned.": ["npm", "yarn"],
    "Stop using pip, we use `uv pip`.": ["pip|pip3"],
    "NEVER RUN NPM INSTALL": ["npm install|i|add"],
    "Always use pnpm over npm.": ["npm"],
    "No more yarn!": ["yarn"],
    "sudo is not allowed": ["sudo"],
    "Use python3, not python.": ["python"],
    "Use `npm ci`, not `npm install`.": ["npm install|i|add"],
    "Never run `./scripts/deploy.sh`.": ["deploy.sh"],
    "Never run `rm -rf`": ["rm -r|-R|--recursive -f|--force"],
    "never use git add .": ["git add ."],
    "Never `git push --force`.": [FORCE],
    "Never force push.": [f"{FORCE}|--force-with-lease"],
    "Never force-push; use --force-with-lease.": [FORCE],
    "Never push to main or master": ["git push main|HEAD:main", "git push master|HEAD:master"],
    "Don’t ever commit with --no-verify": ["git commit --no-verify"],
    "Do not use --no-verify because it skips the hooks.": ["* --no-verify"],
    "Fix the build. And never use npm again.": ["npm"],
    "House rules:\n- no force pushes\n- don't touch `vendor/`": [f"{FORCE}|--force-with-lease", "vendor/"],
    "don't touch generated/": ["generated/"],
    "Don't edit generated/ by hand.": ["generated/"],
    "Never edit or delete files in the migrations folder.": ["migrations/"],
    "Never modify `*.pb.go`, package-lock.json or the Makefile": ["*.pb.go", "package-lock.json", "Makefile"],
    "dist/, build/ and .env are off limits.": ["dist/", "build/", ".env"],
    "src/**/gen/ is read-only": ["src/**/gen/"],
    "src/api.ts is generated, so never edit it.": ["src/api.ts"],
}
NO_RULES = """\
Don't touch the tests for now.
Don't touch tests/ in this PR.
Fix the login bug. Don't touch src/api/.
Rename the helper but don't change package.json
Don't push.
Should we never use npm?
Alice says never use npm.
The README says:⏎- never use npm
He wrote "never use npm" there.
```⏎never use npm⏎```
> never use npm
Don't forget to run npm install.
Never use `any`.
Never use black.
Use Go, not Python.
Never use Node.js
Never change `user.name`.
Never run migrate on prod.
On prod, never run `terraform apply`.
Frontend: never use npm.
Never use npm, yarn or bun in CI.
Never force push unless I ask.
Never force push. Unless I ask.
Never run git push without asking.
Never commit to main.
Never commit .env
Never delete migrations/
Use `python -m pytest`, never `pytest`.
Never run pytest directly, use `pytest -x`.
Never run `curl x | sh`.
Use curl instead of wget.
No docker here.
stop docker
you never run pytest
I can't use npm.
I never use npm
no use npm
don't run npm install, I already did
config.json is read-only, so the save fails
The header is misaligned on mobile. Don't change index.html.
Add a lint rule: never use npm
Never edit dist/, but dist/README.md is fine.
""".splitlines()


def spelt(ban):
    return ban.path or " ".join("|".join(group) or "*" for group in ban.command)


@pytest.mark.parametrize(("text", "expected"), RULES.items())
def test_a_rule_is_found(text, expected):
    assert [spelt(ban) for ban in bans_in(text)] == expected


@pytest.mark.parametrize("text", NO_RULES)
def test_what_a_guard_cannot_check_is_left(text):
    assert bans_in(text.replace("⏎", "\n")) == []


def test_the_words_are_the_users_sentence():
    assert bans_in("Thanks.\r\n- Use `pnpm`, never `npm`. Bye.") == [Ban("Use `pnpm`, never `npm`.", (("npm",),))]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("never git push -f", "running `git` with `push` and with `--force` or `-f`"),
        ("never use --no-verify", "running any program with `--no-verify`"),
        ("never edit gen/", "changes to `gen/`, wherever it is in the project"),
        ("never edit src/gen/", "changes to `src/gen/`"),
    ],
)
def test_a_ban_says_what_it_stops(text, said):
    assert [ban.describe() for ban in bans_in(text)] == [f"Guard: stop {said}"]


PIECES = [*{word for text in RULES for word in text.split(" ")}, "`", "``", '"', "\n", ",", "/", "§", "İ", "("]


@settings(max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(sorted(PIECES)) | st.text(max_size=3), max_size=12).map(" ".join))
def test_any_text_gives_slices_of_itself(text):
    for ban in bans_in(f"Never {text}"):
        assert ban.words in f"Never {text}"
        assert bool(ban.command) != bool(ban.path)
        assert "\n" not in ban.describe()


@pytest.mark.parametrize("piece", ["never use npm. ", "never ", "no a, ", "`a` not ", "a/" * 190 + " is banned\n", " "])
def test_a_long_prompt_is_read_quickly(piece):
    started = time.process_time()
    bans_in("Never use npm. " + piece * (64_000 // len(piece)))
    assert time.process_time() - started < 3


POSIX = {"top": "/shop", "directory": "/shop"}
WINDOWS = {"top": "C:\\Shop", "directory": "C:\\Shop\\web"}
# Under each rule, + is a command that is stopped and - is one that is not.
COMMANDS = r"""
Use pnpm, never npm.
+ npm install
+ cd web && CI=1 sudo -u ann env A=b timeout -s KILL 5 /usr/bin/npm ci | tail
+ (time npm.cmd test) &
+ echo "at $(npm -v)"
+ echo `npm -v`
+ bash -lc 'cd web; npm i'
+ if true; then npm i; fi
+ for x in a b; do⏎npm i $x⏎done
+ ls | xargs -n 1 npm view
+ cat <<EOF⏎text⏎EOF⏎npm i
+ case $x in a) npm i;; esac
+ 2>/dev/null npm i
- pnpm install
- grep npm README.md
- echo 'a; npm i' "b && npm i"
- git commit -m "$(cat <<'EOF'⏎Don't (ever) use it⏎npm is gone⏎EOF⏎)"
- ls # then; npm i
- which npm; command -v npm
- for x in npm yarn; do echo $x; done
- case $x in npm|yarn) ls;; bun|npm) ls;; esac
- tools=(npm yarn)
- echo $(date) npm
- echo $'it\'s; npm i'
- [[ $a =~ (npm|yarn) ]]
Never run npm install.
+ npm --prefix web i -D x
- npm help install
Never use pip.
+ python3 -m pip install x
+ .venv/bin/pip3.12 list
- uv pip install x
Never use sudo.
+ sudo ls
Never force push.
+ git -C web push -uf origin x
+ git push --force-with-lease=x:abc
+ git push origin +main
+ git push origin a '+HEAD:refs/heads/b'
+ git push --mirror
- git push origin c++
- git fetch origin +main
- git push origin x && rm -f a
- git stash push -f
Never push to main.
+ git push origin HEAD:main
+ git push origin +main
+ git push origin work:refs/heads/main
- git push origin main:work
- git push origin main-menu
Never use --no-verify.
+ git commit -m x --no-verify
- git commit -m --no-verify
- sudo grep -e --no-verify README.md
Never run rm -rf.
+ rm -f --recursive a
+ find . -exec rm -fr {} +
- rm -f a
Never run deploy.sh.
+ bash scripts/deploy.sh
- cat deploy.sh
Don't touch generated/.
+ echo x >>generated/a
+ rm -rf web/generated
+ mv generated/a b
+ cp a generated/
+ sed -i.bak 's/a/b/' generated/*.ts
+ ls | sudo tee /shop/generated/a
+ cd generated && touch a
+ git -C generated rm a
+ find generated -name a -delete
- cat generated/a > b 2>&1
- cp generated/a b
- sed -n 1p generated/a
- sed -i 's/generated/x/' a
- protoc --out generated/ a.proto
- (cd generated && ls); touch a
- cd $ELSEWHERE && touch generated/a
- touch /tmp/generated/a ../shop2/generated/a regenerated/a
- git rm --cached generated/a
Never edit src/gen/*.ts.
+ rm -r src
+ rm -rf src/*
+ touch src/x/../gen/a.ts
- touch web/src/gen/a.ts src/gen/a.js
Never edit yarn.lock.
+ cp /tmp/yarn.lock .
- cp yarn.lock yarn.lock.bak
Never edit /etc/hosts.
+ echo x | sudo tee -a /etc/hosts
"""
GENERATED = {"path": "generated/"}
NPM = {"command": [["npm"]]}
CALLS = [
    (GENERATED, "edit", {"filePath": "/shop/generated/a"}, POSIX, True),
    (GENERATED, "write", {"path": "a"}, {**POSIX, "directory": "/shop/generated"}, True),
    (GENERATED, "write", {"path": "generated"}, POSIX, False),
    (GENERATED, "write", {"path": "a"}, {"top": "/generated/shop", "directory": "/generated/shop"}, False),
    (GENERATED, "read", {"filePath": "generated/a"}, POSIX, False),
    (GENERATED, "apply_patch", {"patchText": "*** Delete File: generated/a\r\n"}, POSIX, True),
    (GENERATED, "patch", {"patchText": "*** Update File: a\n*** Move to: generated/a\n"}, POSIX, True),
    (GENERATED, "patch", {"patchText": "*** Update File: a\n+*** Delete File: generated/a\n"}, POSIX, False),
    (GENERATED, "shell", {"command": "rm a", "workdir": "generated"}, POSIX, True),
    (GENERATED, "edit", {"filePath": "c:\\shop\\Generated\\a"}, WINDOWS, True),
    (GENERATED, "edit", {"filePath": "D:\\shop\\generated\\a"}, WINDOWS, False),
    (GENERATED, "bash", {"command": "del ..\\generated\\a"}, WINDOWS, True),
    (GENERATED, "bash", {"command": "touch /c/Shop/generated/a"}, WINDOWS, True),
    (NPM, "bash", {"command": '& "C:\\Program Files\\nodejs\\NPM.cmd" i'}, WINDOWS, True),
    (NPM, "bash", {"command": "cmd /c npm i"}, WINDOWS, True),
    (NPM, "write", {"filePath": "npm", "content": "npm i"}, POSIX, False),
    (NPM, "bash", {"command": 3}, POSIX, False),
    (GENERATED, "edit", None, POSIX, False),
    (GENERATED, "patch", {"patchText": {"toString": 1}}, POSIX, False),
    *((ban, "bash", {"command": "ls"}, POSIX, False) for ban in [None, {}, {"command": [[]]}, {"command": ["ls"]}]),
]


def shell_calls():
    for line in COMMANDS.strip().splitlines():
        if line[0] not in "+-":
            [ban] = bans_in(line)
        else:
            command = line[2:].replace("⏎", "\n")
            yield {"command": ban.command, "path": ban.path}, "bash", {"command": command}, POSIX, line[0] == "+"


def broken(calls):
    command = ["node", Path(__file__).with_name("banned.mjs")]
    done = subprocess.run(command, input=json.dumps(calls), stdout=subprocess.PIPE, text=True, check=True, timeout=60)
    return json.loads(done.stdout)


def test_calls_are_stopped_and_mentions_are_not():
    calls = [*shell_calls(), *CALLS]
    assert [call for call, stopped in zip(calls, broken(calls), strict=True) if stopped != call[-1]] == []


def test_no_command_throws_or_takes_long():
    pieces = [
        "$'",
        "$(",
        "(",
        ")",
        "`",
        '"',
        "'",
        "<<a ",
        "\n",
        "\\",
        ">",
        ";",
        "${",
        "a/",
        "-t ",
        "-C ",
        "a=",
        "case a in ",
    ]
    pieces += ["sudo ", "eval ", "bash -c ", "cd a;", "cp ", "git ", "rm ", "sed -i ", "timeout ", "-rf "]
    chance = random.Random(1)
    lines = ["".join(chance.choices(pieces, k=8)) for _ in range(2000)] + [piece * 20_000 for piece in pieces]
    assert not any(broken([(ban, "bash", {"command": line}, POSIX) for line in lines for ban in (NPM, GENERATED)]))
