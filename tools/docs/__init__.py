"""What MkDocs needs to build the site from docs/. `make docs` runs it."""
