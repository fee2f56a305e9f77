import pytest

from tests.e2e.local import LocalCluster
from tests.e2e.system import describe, running_system


@pytest.fixture(scope="session")
def system():
    with running_system() as cluster:
        yield cluster


@pytest.fixture(scope="session")
def local_system(system):
    """A system on the local cluster, for tests that break parts of it."""
    if not isinstance(system, LocalCluster):
        pytest.skip("this is not done to a cluster named by E2E_CONTEXT")
    return system


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed and (system := getattr(item, "funcargs", {}).get("system")):
        report.sections.append(("The cluster", describe(system)))
    return report
