import pytest

from data.speech import recogniser
from tests.conftest import ROOT
from tests.doubles import listener


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setattr(recogniser, "WORKER", listener.MODULE)
    return listener.StandIn(tmp_path / "model")
