# Builds and tests the standalone application for each platform.
# Only the Linux build has been run so far. The Windows and macOS builds are untried and unsigned.
name: Bundles

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        # A Linux build needs a C library as new as the one it was made with, hence the old release.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python packaging/run.py bundle
      - run: python packaging/run.py test-bundle
      - uses: actions/upload-artifact@v4
        with:
          name: lvida-studio-${{ runner.os }}
          path: |
            dist/*.tar.gz
            dist/*.zip
          if-no-files-found: error
