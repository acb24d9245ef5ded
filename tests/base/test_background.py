from pathlib import Path

from stilltrue.base import background
from stilltrue.config import routing
from tests.sandbox import eventually, write_files


def test_a_job_runs_in_a_detached_process(project, real_processes):
    settings = routing.resolve(str(project))
    write_files(settings.repo, {"mine.md": "- By hand\n"})
    background.spawn(settings, "refresh")
    assert eventually(Path(settings.repo, ".stilltrue", "format").exists)
