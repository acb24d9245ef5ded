import pytest

from stilltrue import Memory, worker
from stilltrue.base import background
from stilltrue.base.session import Session
from stilltrue.config import routing
from stilltrue.handlers.event import Event
from stilltrue.learn import pending, watcher
from tests.learn.model.fake import FakeModel


@pytest.fixture
def fake(project, home, monkeypatch):
    """The model is on. No write starts a worker, so that a test decides when the model is asked."""
    monkeypatch.setattr(background, "spawn", lambda *_: None)
    model = FakeModel(home / "fake")
    Memory().set_setting("model_command", model.command)
    return model


@pytest.fixture
def stop(project, monkeypatch):
    """A stop whose worker runs in this process."""
    monkeypatch.setattr(watcher, "_PAUSES", (0,))

    def stopped(session, **facts):
        settings, jobs = routing.resolve(str(session.folder)), []
        event = Event(
            session.harness, session.session, str(session.folder), transcript=str(session.path), **facts
        )
        with monkeypatch.context() as patch:
            patch.setattr(background, "spawn", lambda _, *names: jobs.extend(names))
            pending.note_stop(settings, Session(settings.private, session.harness, session.session), event)
            worker.main(settings.profile, settings.folder, *jobs)

    return stopped
