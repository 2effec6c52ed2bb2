name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    strategy:
      fail-fast: false
      matrix:
        include:
          # Debian, because its packages bring the export templates with the engine.
          - { runner: ubuntu-24.04, container: "debian:13" }
          - { runner: ubuntu-24.04-arm, container: "debian:13" }
          - { runner: windows-2025, container: "" }
          - { runner: macos-15, container: "" }
    name: ${{ matrix.runner }}
    runs-on: ${{ matrix.runner }}
    container:
      image: ${{ matrix.container }}
      # The export test makes a mount namespace, which a container may not do by default.
      options: --privileged
    timeout-minutes: 60
    env:
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v4
      - name: Run every check
        if: runner.os == 'Linux'
        run: .ci/run
      - uses: actions/setup-python@v5
        if: runner.os != 'Linux'
        with:
          python-version: "3.13"
      - name: Run every check that does not need Linux
        if: runner.os != 'Linux'
        run: python run.py test
