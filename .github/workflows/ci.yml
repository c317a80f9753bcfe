# Runs .ci/run: the linters, a short fuzzing run, and every test.
name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

# A newer push to the same branch or pull request cancels the run before it.
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    # ./dev installs Debian packages. Debian 12 has LLVM and MLIR 22 in its
    # security suite, which this image enables, and also clang 14, which a test
    # of the recipes in docs/compilers.md needs.
    container:
      image: debian:bookworm
      # Wine leaves orphaned processes, which need an init process to reap them.
      options: --init
    steps:
      # Without git, the checkout is a plain download that Package.clone cannot clone.
      - name: Install git
        run: |
          apt-get update -qq
          apt-get install -qq -y --no-install-recommends ca-certificates git
        env:
          DEBIAN_FRONTEND: noninteractive

      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      # The workspace belongs to the runner's user, and git refuses to work in a
      # repository that belongs to someone else.
      - name: Take ownership of the workspace
        run: chown "$(id -u)" "$GITHUB_WORKSPACE"

      # ./dev uses micromamba to install the versions in external/conda.txt.
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
          generate-run-shell: false
          post-cleanup: none

      - run: .ci/run
