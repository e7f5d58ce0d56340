name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  CARGO_INCREMENTAL: 0

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup update stable
      - run: scripts/lint
      - run: scripts/test

  reference:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      # The reference data and the miniature must arrive byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup update stable
      - name: Reference tests on the CPU
        run: cargo test --locked -p ggml-sys -p ggml -p cosyvoice -p cosy-frontend
        env:
          COSY_TEST_DEVICE: cpu
      - name: Reference tests on Metal
        if: runner.os == 'macOS'
        run: cargo test --locked -p ggml-sys -p ggml -p cosyvoice -p cosy-frontend --lib
        env:
          COSY_TEST_DEVICE: metal
      - name: Doctor
        if: ${{ !cancelled() }}
        run: cargo run --locked -p cosy -- doctor
