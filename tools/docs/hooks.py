"""The MkDocs hooks that mkdocs.yml registers."""

from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

from tools.docs import reference, repository


def on_files(files: Files, *, config: MkDocsConfig) -> Files:
    sources = [f"{repository.DOCS}/{file.src_uri}" for file in files.documentation_pages()]
    for address, markdown in repository.pages(sources, _root(config)):
        level = InclusionLevel.NOT_IN_NAV
        files.append(File.generated(config, address, content=markdown, inclusion=level))
    return files


def on_page_markdown(markdown: str, *, page: Page, config: MkDocsConfig, files: Files) -> str:
    if page.file.generated_by:
        return markdown
    path, root = f"{repository.DOCS}/{page.file.src_uri}", _root(config)
    return reference.expand(repository.relinked(markdown, path, root), root)


def on_post_build(*, config: MkDocsConfig) -> None:
    """Write the search index as a script, which is all that a page on disk may load."""
    index = Path(config.site_dir, "search", "search_index.json")
    index.with_suffix(".js").write_text(f"var __index = {index.read_text('utf-8')}", "utf-8")


def _root(config: MkDocsConfig) -> Path:
    return Path(config.docs_dir).parent
