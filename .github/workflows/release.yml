name: Release artefacts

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
  native:
    strategy:
      matrix:
        # An older Linux, since a program needs the C library that it was built on, or a newer one.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: .ci/artefacts native
      - uses: actions/upload-artifact@v4
        with:
          name: native-${{ matrix.os }}
          path: |
            target/artefacts
            target/godot-libraries
            target/unity-libraries

  # The engines' packages hold every system's library.
  packages:
    needs: native
    runs-on: ubuntu-22.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: native-*
          merge-multiple: true
          path: target
      - run: .ci/artefacts packages
      - uses: actions/upload-artifact@v4
        with:
          name: rewheel
          path: target/artefacts
