"""Offering the notes in the harnesses' own memories for review, so that the other harnesses get them."""

from stilltrue.base import log
from stilltrue.config import built_in_memory
from stilltrue.config.harnesses import CLAUDE_CODE, GEMINI
from stilltrue.config.workspace import Workspace
from stilltrue.errors import StilltrueError
from stilltrue.gate.gate import Gate
from stilltrue.note import Note
from stilltrue.transfer.agent_lines import entries_of
from stilltrue.transfer.formats import markdown
from stilltrue.transfer.importer import Importer
from stilltrue.transfer.record import Reading, Record


def offer(gate: Gate, workspace: Workspace) -> list[Note]:
    """Returns the new proposals. They are an agent's, and follow their files as imported notes do."""
    importer = Importer("agent", lambda scope: None if scope == "" else workspace, workspace.root)
    for harness in (CLAUDE_CODE, GEMINI):
        reading = Reading([], [], [], 0)
        for path in built_in_memory.paths(harness, workspace):
            try:
                reading.records.extend(each._replace(status="proposed", checks=()) for each in _records(path))
                reading.files.append(path)
            except (StilltrueError, OSError) as error:
                log.failure("built-in memory", error)
        for folder in built_in_memory.folders(harness, workspace) or [built_in_memory.saved_memories()]:
            importer.start(gate, reading, folder)
    for problem in importer.problems:
        log.write("built-in memory", problem)
    return [after for before, after in importer.receipt.changes.values() if after and not before]


def _records(path: str) -> list[Record]:
    if path != built_in_memory.saved_memories():
        return list(markdown.read_note(path))
    bullets = (each for each in entries_of(path) if each.form == "bullet")
    return [Record(f"{path}: line {each.line}", each.text, scope="", file=path) for each in bullets]
