# Builds and tests the packages, and keeps them as the run's artifacts. It publishes nothing.
name: Release
on:
  push:
    tags: ['v*']
  workflow_dispatch:
permissions:
  contents: read
jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95.0 --profile minimal
      # tests/static enters a chroot without being root, which Ubuntu forbids by default.
      - if: matrix.os == 'ubuntu-24.04'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/release
        env:
          RUSTUP_TOOLCHAIN: 1.95.0
      - uses: actions/upload-artifact@v4
        with:
          name: handoff-${{ runner.os }}-${{ runner.arch }}
          path: target/dist/
          if-no-files-found: error
