from tests.verify.checking.conftest import sketch  # noqa: F401
