name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    # .ci/run installs Debian's Chromium and PostgreSQL, as root.
    container: python:3.11-bookworm
    timeout-minutes: 30
    env:
      # Set this variable of the repository to PyTorch's index of CPU builds, to save downloading CUDA.
      PIP_EXTRA_INDEX_URL: ${{ vars.TORCH_CPU_INDEX }}
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run
