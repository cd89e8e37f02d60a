# Finds upstream releases that the matrix lacks, and reports which patches and targets still fit them.
name: Watch

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  watch:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    outputs:
      versions: ${{ steps.watch.outputs.versions }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # A target whose tools the runner lacks is reported as skipped.
      - name: Install LLVM, which the Linux targets need
        run: sudo apt-get update && sudo apt-get install --yes clang-19 lld-19 llvm-19
      - name: Try the patches on new upstream releases, and analyse them
        id: watch
        run: cargo xtask ci watch > report.md
      - uses: actions/upload-artifact@v7
        if: steps.watch.outputs.versions
        with:
          name: report
          path: report.md

  # A job of its own, so that the one that handles upstream's files can write nothing.
  report:
    needs: watch
    if: needs.watch.outputs.versions
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      issues: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: report
      - name: Open an issue, once for each set of versions
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          TITLE: "New upstream releases: ${{ needs.watch.outputs.versions }}"
        run: |
          gh issue list --state all --search "New upstream releases in:title" --json title --jq '.[].title' > titles
          grep -qxF "$TITLE" titles || gh issue create --title "$TITLE" --body-file report.md
