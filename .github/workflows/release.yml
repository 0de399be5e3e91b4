# Builds every package, tries each on its own system, and for a tag attaches them to a draft release.
# It publishes to no registry: docs/releasing.md has those steps.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  wheels:
    strategy: &platforms
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
          - { runner: windows-11-arm, target: aarch64-pc-windows-msvc }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    steps:
      # Each crate's LICENSE is a link, and the scripts need LF.
      - run: git config --global core.symlinks true && git config --global core.autocrlf false
      - &checkout
        uses: actions/checkout@v6
        with:
          persist-credentials: false
      - &python
        uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - if: runner.os == 'Windows'
        run: pip install --constraint packaging/requirements.txt maturin
      - run: rustup update stable --no-self-update && rustup default stable
      - run: scripts/package wheels ${{ matrix.target }}
      - uses: actions/upload-artifact@v7
        with:
          name: wheels-${{ matrix.target }}
          path: target/dist

  assemble:
    needs: wheels
    runs-on: ubuntu-24.04
    steps:
      - *checkout
      - *python
      - uses: actions/download-artifact@v8
        with:
          pattern: wheels-*
          merge-multiple: true
          path: target/dist
      - run: scripts/package assemble
      - uses: actions/upload-artifact@v7
        with:
          name: dist
          path: target/dist

  try:
    needs: assemble
    strategy: *platforms
    runs-on: ${{ matrix.runner }}
    steps:
      - *checkout
      - *python
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - &dist
        uses: actions/download-artifact@v8
        with:
          name: dist
          path: dist
      - name: Install the npm packages and the wheels
        run: |
          platform=$(node -p 'process.platform + "-" + process.arch')
          npm install --global --offline ./dist/aipm-bin-"$platform"-*.tgz ./dist/{aipm,pir}-mcp-*.tgz
          pip install --no-index --find-links dist --target wheels aipm-mcp pir-mcp
          npm ci --prefix tests/clients --ignore-scripts
      - name: List each server's tools with the official client
        run: |
          aipm --version
          pir --version
          for server in {,wheels/bin/}{aipm,pir}-mcp; do
            node tests/clients/client.mjs sdk "$server" '[]' | grep '"tools":\["'
          done

  draft:
    if: github.ref_type == 'tag'
    needs: try
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - *checkout
      - *dist
      - name: Check that Cargo.toml names this tag and this repository
        run: |
          grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
          grep -Fx "repository = \"https://github.com/$GITHUB_REPOSITORY\"" Cargo.toml
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md." dist/*
        env:
          GH_TOKEN: ${{ github.token }}
