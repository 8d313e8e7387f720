name: CI
on: [push, pull_request]
permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
        stage: [tests, jcstress, consumer, grpc, jdk22]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 25
      - uses: mamba-org/setup-micromamba@v2
      # Root installs the programs that the tests talk to, and may make namespaces.
      - run: sudo chown -R root . && sudo env "PATH=$PATH" "JAVA_HOME=$JAVA_HOME" .ci/run ${{ matrix.stage }}
