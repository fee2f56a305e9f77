"""The complete manifests that the docs show are valid."""

import pytest
from markdown_it import MarkdownIt

from boss_client.manifests import read_manifests
from tests.testbed import ROOT

MANIFESTS = {
    f"{page.relative_to(ROOT)}:{block.map[0] + 1}": block.content
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    for block in MarkdownIt().parse(page.read_text())
    if block.info == "yaml" and block.content.startswith("apiVersion: boss-operator.dev/")
}


@pytest.mark.parametrize("location", MANIFESTS)
def test_a_manifest_in_the_docs_is_admitted(location, tmp_path):
    (file := tmp_path / "study.yaml").write_text(MANIFESTS[location])
    assert read_manifests([file])
