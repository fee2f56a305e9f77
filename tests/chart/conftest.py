import pytest

from tests.chart.release import Release
from tests.conftest import serve
from tests.testbed.installation import prepared_installation


@pytest.fixture
def release(cluster):
    return Release(cluster)


@pytest.fixture
def installation(cluster, postgres, s3):
    """A release that is not installed yet, so that each test can choose its values."""
    yield from serve(prepared_installation, cluster, postgres, s3)
