"""A rebuilt index agrees with the old one about which side of a conflict is the newer."""

import os
import shutil

NPM, PNPM = "Use npm for installs", "Use pnpm for installs"


def newer(memory):
    (conflict,) = memory.conflicts()
    return conflict.newer.text


def newer_after_rebuild(memory):
    os.unlink(memory.paths()["index"])
    return newer(memory)


def test_a_note_reworded_the_same_day_is_the_newer_even_without_private_state(memory):
    first = memory.retain("Lunch is at noon")
    memory.retain(NPM)
    memory.supersede(first.id, PNPM)
    assert newer(memory) == newer_after_rebuild(memory) == PNPM
    shutil.rmtree(memory.paths()["private"])
    assert newer_after_rebuild(memory) == PNPM
