# See docs/development/releasing.md.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash # Named, so that it has pipefail.

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.11"
      - name: Check that the release is ready
        env:
          REGISTRY: ${{ vars.REGISTRY }}
        run: |
          : "${REGISTRY:?Set the repository variable REGISTRY.}"
          version=$(sed -n 's/^appVersion: //p' charts/boss-operator/Chart.yaml)
          notes=$(grep --max-count=1 '^## ' CHANGELOG.md)
          if [[ $GITHUB_REF_NAME != "v$version" || $notes != "## $version" ]]; then
            echo "The tag is $GITHUB_REF_NAME, the chart is $version and the changelog starts with '$notes'."
            exit 1
          fi
      - name: Test
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq prometheus
          promtool --version # Without it, the tests of the alerts would be skipped.
          make lint test

  publish:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: write # for the release's page
      packages: write # for GitHub's own registry, if REGISTRY is there
      id-token: write # for signing with no key
    env:
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.11"
      - name: Build
        run: |
          # The trainer's image needs the room.
          sudo rm -rf /usr/local/lib/android /usr/share/dotnet
          sudo apt-get update -qq
          sudo apt-get install -qq buildah skopeo
          make release
          .venv/bin/python -m tests.testbed.tools signing
          printf '%s\n' "$PWD"/.tools/{release,signing}/bin >>"$GITHUB_PATH"
      - name: Log in
        env:
          USERNAME: ${{ vars.REGISTRY_USER || github.actor }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
        run: |
          # It writes Docker's file, which skopeo and Helm read too.
          cosign login "${REGISTRY%%/*}" --username="$USERNAME" --password-stdin <<<"$PASSWORD"
      - name: Push and sign
        working-directory: dist
        run: |
          version=${GITHUB_REF_NAME#v}
          for name in boss-operator boss-trainer; do
            # The packaged chart names these digests.
            skopeo copy --preserve-digests "oci:images/$name" "docker://$REGISTRY/$name:$version"
          done
          helm push "boss-operator-$version.tgz" "oci://$REGISTRY/charts"
          chart=$REGISTRY/charts/boss-operator
          digest=$(skopeo inspect --raw "docker://$chart:$version" | sha256sum | cut -d' ' -f1)
          mapfile -t images <images.txt
          cosign sign --yes "${images[@]}" "$chart@sha256:$digest"
          cosign sign-blob --yes --bundle=SHA256SUMS.sigstore.json SHA256SUMS
      - name: Make the release's page
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          mapfile -t files < <(find dist -maxdepth 1 -type f)
          awk '/^## / { section++; next } section == 1' CHANGELOG.md \
            | gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file=- "${files[@]}"
