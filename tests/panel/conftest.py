import pytest

from tests.support.desktop import Desktop
from tests.support.panel import start_window_manager


@pytest.fixture(autouse=True)
def _own_memory(tmp_path, monkeypatch):
    """Each test's panel remembers only that test's studies."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))


@pytest.fixture
def desktop():
    with Desktop() as made:
        start_window_manager(made)
        yield made


@pytest.fixture
def wide_desktop():
    """Room for the panel at the left and a task's window in the middle, as on two screens."""
    with Desktop(3700, 800) as made:
        start_window_manager(made)
        yield made
