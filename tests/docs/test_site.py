"""Small sites, built with the real mkdocs.yml. `make docs` builds the whole one."""

import re
import shutil

import pytest
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import Abort
from playwright.sync_api import expect

from tests.testbed import ROOT
from tests.testbed.browser import running_browser


@pytest.fixture
def site(tmp_path):
    """Builds a repository whose first page is the given text, and returns the site's folder."""
    for name, text in {
        "NOTES.md": "# Notes\n\n## Why's that?\n\n[Back](docs/index.md), [on](examples/a)\n",
        "examples/a/train.py": 'print("``` <b> [a](b)")\n',
        "examples/a/__pycache__/train.pyc": "",
        "a.json": '{"properties": {"trials": {"properties": {"total": {}, "maxFailed": {}}}}}',
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    shutil.copytree(ROOT / "docs/assets", (docs := tmp_path / "docs") / "assets")

    def site(first_page):
        (docs / "index.md").write_text(first_page)
        folders = {"docs_dir": str(docs), "site_dir": str(tmp_path / "site")}
        build(load_config(str(ROOT / "mkdocs.yml"), strict=True, nav=["index.md"], **folders))
        return tmp_path / "site"

    return site


def test_links_out_of_docs_lead_to_pages_and_nothing_is_loaded_from_another_host(site):
    built = site("[Notes](../NOTES.md#whys-that)")
    home = (built / "index.html").read_text()
    assert 'href="repository/NOTES.html#whys-that"' in home
    assert '"../index.html">Back' in (built / "repository/NOTES.html").read_text()
    assert "pycache" not in (built / "repository/examples/a.html").read_text()
    assert "``` &lt;b&gt; [a](b)" in (built / "repository/examples/a/train.py.html").read_text()
    assert re.findall(r'<(?:link|script|img)\b[^>]*"(?:https?:)?//[^>]*>', home) == []


@pytest.mark.parametrize("target", ["gone.md", "#gone", "../gone", "../NOTES.md#gone"])
def test_a_broken_link_fails_the_build(site, target):
    with pytest.raises(Abort, match="1 warnings"):
        site(f"[A link]({target})")


@pytest.mark.server
def test_from_disk_the_search_finds_a_field_and_the_colours_follow_the_system(site):
    built = site("# Fields\n\n<!-- fields: a.json -->")
    with running_browser() as browser:
        tab = browser.new_page(color_scheme="light")
        tab.goto((built / "index.html").as_uri())
        tab.get_by_role("textbox", name="Search").press_sequentially("maxFailed")
        expect(tab.locator(".md-search-result a[href$='#a.trials.maxFailed']")).to_be_visible()
        for system, scheme in (("dark", "slate"), ("light", "default")):
            tab.emulate_media(color_scheme=system)
            expect(tab.locator("body")).to_have_attribute("data-md-color-scheme", scheme)
