name: CI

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
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      # Not the slim image, which drops the licence files that our packages carry.
      image: debian:12
      # --init          reaps the processes that tests leave without a parent
      # --shm-size      is for the browsers
      # SYS_PTRACE      lets LeakSanitizer stop a program's threads
      # SYS_ADMIN and no AppArmor profile let tests/install/ hide the checkout in a mount namespace
      options: --init --shm-size 2g --cap-add SYS_PTRACE --cap-add SYS_ADMIN --security-opt apparmor=unconfined
    defaults:
      run:
        shell: bash
    steps:
      - name: Install what the actions need
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends ca-certificates git zstd
          git config --system --add safe.directory "$GITHUB_WORKSPACE"

      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      # The official MCP client of the tests asks for a newer Node than Debian's.
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Put Node on the plain PATH of tests/install/
        run: ln -s "$(dirname "$(command -v node)")"/{node,npm,npx} /usr/bin

      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          generate-run-shell: false

      - name: Keep the tools and libraries that the scripts fetch
        uses: actions/cache@v4
        with:
          path: |
            /root/.cache/tickscope
            /root/.npm
          key: debian-12-${{ hashFiles('scripts/*', 'package-lock.json') }}

      # Firefox refuses to run as root in a home folder of another user, such as the runner's.
      - name: Run the checks
        run: HOME=/root LANG=C.UTF-8 .ci/run
