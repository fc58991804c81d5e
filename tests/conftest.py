import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from tests.crawling import Site

settings.register_profile(
    "quick", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
# For a long search with new inputs: pytest --hypothesis-profile=fuzz tests/test_properties.py
settings.register_profile(
    "fuzz",
    settings.get_profile("quick"),
    derandomize=False,
    max_examples=int(os.environ.get("BIU_FUZZ_EXAMPLES", 10_000)),
)
settings.load_profile("quick")


@pytest.fixture
def site():
    with Site() as served:
        yield served


@pytest.fixture
def require():
    """Skips a test whose program is missing, unless all tests must run, as in CI."""

    def check(program):
        if not (found := shutil.which(program)):
            stop = pytest.fail if os.environ.get("BIU_SKIP_NOTHING") else pytest.skip
            stop(f"{program} is not installed")
        return found

    return check
