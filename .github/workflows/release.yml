name: Release

# A tag makes a draft release. A run by hand only leaves the packages as artifacts.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  CARGO_INCREMENTAL: 0

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # Packages run on the system that built them and on newer ones.
          - { os: ubuntu-24.04, container: "rust:1-bookworm", modules: vulkan, vulkan: 1.4.341.1 }
          - { os: windows-2022, modules: vulkan, vulkan: 1.4.357.0 }
          - { os: macos-15 }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 120
    env:
      VULKAN_VERSION: ${{ matrix.vulkan }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup update stable
        if: ${{ !matrix.container }}

      - name: Install the Vulkan SDK
        if: runner.os == 'Linux'
        run: |
          apt-get update
          apt-get install -y libvulkan-dev
          sdk=$VULKAN_VERSION/linux/vulkansdk-linux-x86_64-$VULKAN_VERSION.tar.xz
          curl -fsSL --retry 3 -o /opt/sdk.tar.xz "https://sdk.lunarg.com/sdk/download/$sdk"
          tar -xf /opt/sdk.tar.xz -C /opt
          echo "VULKAN_SDK=/opt/$VULKAN_VERSION/x86_64" >>"$GITHUB_ENV"
      - name: Install the Vulkan SDK
        if: runner.os == 'Windows'
        run: |
          sdk=$VULKAN_VERSION/windows/vulkansdk-windows-X64-$VULKAN_VERSION.exe
          curl -fsSL --retry 3 -o "$RUNNER_TEMP/sdk.exe" "https://sdk.lunarg.com/sdk/download/$sdk"
          "$RUNNER_TEMP/sdk.exe" --accept-licenses --default-answer --confirm-command install
          echo "VULKAN_SDK=C:/VulkanSDK/$VULKAN_VERSION" >>"$GITHUB_ENV"
          # MSBuild stops at paths of 260 characters, which the shader compiler's build would pass.
          echo "CARGO_TARGET_DIR=C:/t" >>"$GITHUB_ENV"

      - name: Package
        env:
          MODULES: ${{ matrix.modules }}
          APPLE_SIGNING_IDENTITY: ${{ runner.os == 'macOS' && secrets.APPLE_SIGNING_IDENTITY || '' }}
          APPLE_CERTIFICATE: ${{ runner.os == 'macOS' && secrets.APPLE_CERTIFICATE || '' }}
          APPLE_CERTIFICATE_PASSWORD: ${{ runner.os == 'macOS' && secrets.APPLE_CERTIFICATE_PASSWORD || '' }}
          APPLE_ID: ${{ runner.os == 'macOS' && secrets.APPLE_ID || '' }}
          APPLE_PASSWORD: ${{ runner.os == 'macOS' && secrets.APPLE_PASSWORD || '' }}
          APPLE_TEAM_ID: ${{ runner.os == 'macOS' && secrets.APPLE_TEAM_ID || '' }}
        run: |
          # A missing secret arrives as an empty value, which Tauri would try to sign with.
          for name in "${!APPLE_@}"; do [ -n "${!name}" ] || unset "$name"; done
          scripts/package ${MODULES:+"$MODULES"}
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ runner.os }}
          path: dist/*
          if-no-files-found: error
      - run: scripts/test-package

  publish:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          # The tag must name the version that was built.
          ls "cosy-${GITHUB_REF_NAME#v}"-*
          sha256sum cosy-* >SHA256SUMS
          notes="[How to install]($GITHUB_SERVER_URL/$GH_REPO/blob/$GITHUB_REF_NAME/docs/install.md)"
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "$notes" cosy-* SHA256SUMS
