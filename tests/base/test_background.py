import os
import sys
from pathlib import Path
from select import select

import pytest

from stilltrue.base import background
from stilltrue.config import routing
from stilltrue.store.locks import WRITE, acquire
from tests.sandbox import eventually, write_files


def test_a_job_runs_in_a_detached_process(project, real_processes):
    settings = routing.resolve(str(project))
    write_files(settings.repo, {"mine.md": "- By hand\n"})
    background.spawn(settings, "refresh")
    assert eventually(Path(settings.repo, ".stilltrue", "format").exists)


@pytest.mark.skipif(sys.platform == "win32", reason="a child inherits no descriptor there")
def test_a_waiting_worker_holds_no_pipe_that_the_hook_was_handed(project, real_processes):
    settings, (reading, writing) = routing.resolve(str(project)), os.pipe()
    write_files(settings.repo, {"mine.md": "- By hand\n"})
    os.set_inheritable(writing, True)
    with acquire(settings.private, WRITE, 0), open(reading, "rb") as pipe:
        background.spawn(settings, "refresh")
        os.close(writing)
        assert select([pipe], [], [], 20)[0] and pipe.read() == b""
    assert eventually(Path(settings.repo, ".stilltrue", "format").exists)
