"""Marks the tests that need a program from .tools, so that `make unit` can leave them out."""

import pytest

# Every other fixture that needs such a program is built on one of these.
SERVERS = {"control_plane", "helm", "mlflow_server", "postgres", "s3"}


@pytest.hookimpl(tryfirst=True)  # Before `-m` chooses.
def pytest_collection_modifyitems(items):
    for item in items:
        if SERVERS.intersection(item.fixturenames):
            item.add_marker("server")


@pytest.fixture(autouse=True)
def _no_unmarked_server(request):
    """A fixture that a test asks for while it runs cannot be seen beforehand."""
    yield
    used = SERVERS.intersection(request.fixturenames)
    if used and not request.node.get_closest_marker("server"):
        pytest.fail(f"This case asked for {sorted(used)}, so give it pytest.mark.server.")
