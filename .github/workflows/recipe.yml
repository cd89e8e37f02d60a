# Checks the recipe against upstream's pinned tarballs, for every version and without compiling.
name: Recipe

on:
  schedule:
    - cron: "47 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  plan:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Plan the jobs
        id: plan
        run: cargo xtask ci checks

  check:
    name: ${{ matrix.version }} ${{ matrix.targets }}
    needs: plan
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    env:
      VERSION: ${{ matrix.version }}
      TARGETS: ${{ matrix.targets }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        if: matrix.python
        with:
          python-version: ${{ matrix.python }}
      - name: Install Python packages
        if: matrix.pip
        env:
          REQUIREMENT: ${{ matrix.pip }}
        run: python -m pip install "$REQUIREMENT"
      - name: Install system packages
        if: matrix.apt
        env:
          PACKAGES: ${{ matrix.apt }}
        run: sudo apt-get update && xargs sudo apt-get install --yes <<< "$PACKAGES"
      # The cache has a short name because Bazel's paths come close to Windows' limit.
      - name: Install Bazel and the toolchains
        run: cargo xtask setup --version "$VERSION" --target "$TARGETS" --cache-dir "$RUNNER_TEMP/s" --accept-licenses
      - name: Try the patches
        run: cargo xtask patches check --version "$VERSION" --target "$TARGETS" --cache-dir "$RUNNER_TEMP/s"
      # After a failed patch too, for the targets that do not have it.
      - name: Analyse
        if: ${{ !cancelled() }}
        run: cargo xtask analyse --version "$VERSION" --target "$TARGETS" --cache-dir "$RUNNER_TEMP/s"
      - uses: actions/upload-artifact@v7
        if: failure()
        with:
          name: logs-${{ matrix.version }}-${{ strategy.job-index }}
          path: ${{ runner.temp }}/s/logs
