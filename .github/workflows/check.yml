# This workflow has been checked with actionlint, but has not been run.
name: Check

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  ORT_DISABLE_TELEMETRY: "1"
  HF_HUB_DISABLE_TELEMETRY: "1"

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Put PostgreSQL and Chrome on the PATH
        if: runner.os == 'macOS'
        run: |
          brew install postgresql@17
          echo "$(brew --prefix postgresql@17)/bin" >> "$GITHUB_PATH"
          echo "/Applications/Google Chrome.app/Contents/MacOS" >> "$GITHUB_PATH"
      - run: python scripts/check.py

  # Most tests use signals, pseudo-terminals or a POSIX shell. These do not.
  windows:
    runs-on: windows-latest
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python -m pip install --upgrade pip
      - run: python -m pip install --constraint constraints.txt ".[sandbox,hub]" --group dev
      - name: Use it
        run: |
          scrubjay init --yes
          scrubjay save "Releases are cut from stable-7."
          scrubjay search release branch | grep stable-7
          scrubjay doctor
          scrubjay uninstall
      - run: python -m pytest -n 2 tests/search tests/recall tests/promises tests/test_secrets.py tests/test_private.py
