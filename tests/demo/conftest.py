import pytest

from whodoes.demo import build_site


@pytest.fixture(scope="session")
def site():
    return build_site()
