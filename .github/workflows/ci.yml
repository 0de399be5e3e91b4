# Linux runs .ci/run. Windows runs what that can run only under Wine, and macOS the portable tests.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    container:
      image: rust:1.95-bookworm
      # For the mounts of the Debian 13 root.
      options: --privileged --init
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          # The checks compare with the last release.
          fetch-depth: 0
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --global --add safe.directory '*' && rustup component add clippy rustfmt
      - run: .ci/run

  windows:
    runs-on: windows-2025
    timeout-minutes: 45
    steps:
      - &checkout
        uses: actions/checkout@v6
        with:
          persist-credentials: false
      - id: python
        uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install --requirement tests/apps/windows-requirements.txt
      - &rust
        run: rustup update stable --no-self-update && rustup default stable
      - run: cargo run --locked --bin aipm -- selftest
      - name: A job in each of the apps that come with Windows
        if: ${{ !cancelled() }}
        run: cargo run --locked --bin aipm -- selftest --apps
      - name: The libraries and the servers
        if: ${{ !cancelled() }}
        run: cargo test --locked --no-fail-fast --workspace --exclude e2e --exclude benches --exclude examples
      - name: The desktop
        if: ${{ !cancelled() }}
        run: cargo test --locked --no-fail-fast --package e2e --package pir-core --test windows --test win32
        env:
          E2E_PYTHON: ${{ steps.python.outputs.python-path }}

  macos:
    runs-on: macos-15
    timeout-minutes: 30
    steps:
      - *checkout
      - *rust
      - run: cargo test --locked --no-fail-fast --workspace --exclude e2e --exclude benches --exclude examples
