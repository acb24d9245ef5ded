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


def test_a_note_written_after_a_rewording_stays_the_newer(memory):
    memory.supersede(memory.retain("Lunch is at noon").id, NPM)
    memory.retain(PNPM)
    assert newer(memory) == newer_after_rebuild(memory) == newer_after_rebuild(memory) == PNPM


def test_the_order_of_the_files_does_not_decide(memory):
    memory.retain(NPM, is_global=True)
    memory.retain(PNPM, is_global=True, pin=True)
    assert newer(memory) == newer_after_rebuild(memory) == PNPM
