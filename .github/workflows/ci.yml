name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

# Together these do what .ci/run does.
jobs:
  check:
    name: ${{ matrix.name }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: Lint, command: make lint }
          - { name: Python, command: make test-python ARGS=--ignore=tests/stacks }
          - { name: Stacks, command: make test-python ARGS=tests/stacks }
          - { name: Chromium, command: make test-web }
          - { name: Firefox, command: make test-firefox }
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: ${{ matrix.command }}
