name: Builds

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # Each on its own system, where the export also starts what it has built.
        include:
          - { platform: linux, runner: ubuntu-24.04 }
          - { platform: windows, runner: windows-2025 }
          - { platform: macos, runner: macos-15 }
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python run.py export --platform ${{ matrix.platform }} --out build --zip
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: build/*.zip
          compression-level: 0
          if-no-files-found: error

  addons:
    # From one system, so that the files which the zips share are the same in each.
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: |
          for platform in linux windows macos; do
            python run.py addon --platform "$platform" --out "build/constrictor-addon-$platform.zip"
          done
      - uses: actions/upload-artifact@v4
        with:
          name: addons
          path: build/*.zip
          compression-level: 0
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [build, addons]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft a release with the builds, the add-ons and their checksums
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.zip > SHA256-SUMS.txt
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes -- *.zip SHA256-SUMS.txt
