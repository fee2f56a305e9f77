from tests.cli.conftest import boss, instant

__all__ = ["boss", "instant"]
