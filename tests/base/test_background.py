import os
from pathlib import Path

import pytest

from stilltrue.base import background
from stilltrue.config import routing
from tests.sandbox import eventually, write_files


@pytest.mark.skipif(os.name == "nt", reason="Windows starts processes in one way only")
@pytest.mark.parametrize("can_spawn", [True, False])
def test_a_job_runs_detached_whether_or_not_posix_spawn_can_start_a_session(project, monkeypatch, can_spawn):
    def refuse(*args, **options):
        raise NotImplementedError

    if not can_spawn:
        monkeypatch.setattr(os, "posix_spawn", refuse)
    settings = routing.resolve(str(project))
    write_files(settings.repo, {"mine.md": "- By hand\n"})
    background.spawn(settings, "refresh")
    assert eventually(Path(settings.repo, ".stilltrue", "format").exists)
