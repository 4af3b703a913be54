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
  debian:
    strategy:
      fail-fast: false
      matrix:
        # The others are what the first only type-checks, or leaves out, for want of time.
        command: [.ci/run, bindings/test bevy, .ci/targets release armv7 bare]
    runs-on: ubuntu-latest
    container:
      image: rust:1-bookworm
      # The network tests make namespaces, and fail here if they may not.
      options: --privileged
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: git config --global --add safe.directory "$PWD"
      - run: ${{ matrix.command }}

  goldens:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04-arm, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: cargo test --locked --workspace
      - run: .ci/targets debug release native wasm32 bare

  oldest-rust:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: .ci/oldest
