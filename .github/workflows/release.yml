name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  compile:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-x64, runner: ubuntu-24.04 }
          - { target: linux-arm64, runner: ubuntu-24.04-arm }
          - { target: macos-x64, runner: macos-15-intel }
          - { target: macos-arm64, runner: macos-15 }
          - { target: windows-x64, runner: windows-2025, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - run: deno task compile release ${{ matrix.target }}
      - name: Run the demo, with OpenAPI, Lua and gRPC
        run: |
          for plan in checkout cart grpc-payment; do
            "release/aat-${{ matrix.target }}${{ matrix.suffix }}" demo "$plan"
          done
      - name: Run the demo in the image
        if: matrix.target == 'linux-x64'
        run: docker build -t aat . && docker run --rm aat demo
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: release/

  publish:
    if: github.ref_type == 'tag'
    needs: compile
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: release
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" release/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
