"""Whether a run is headless, by the harness's own command line. It is for those that tell their hooks nothing."""

import os

import psutil

from stilltrue.config.harnesses import Harness

_PRINT_FLAGS = ("-p", "--print", "--prompt", "--prompt-file")
# A shell or two, and perhaps a launcher, lie between a harness and its hook.
_ANCESTORS = 4


def was_given_its_prompt(harness: Harness) -> bool:
    try:
        for process in psutil.Process().parents()[:_ANCESTORS]:
            words = process.cmdline()
            programs = [os.path.basename(word) for word in words if not word.startswith("-")][:2]
            if any(name.startswith(harness.name) or name in harness.other_programs for name in programs):
                is_piped = os.name == "posix" and not process.terminal() and "acp" not in " ".join(words)
                has_flag = any(word.partition("=")[0] in _PRINT_FLAGS for word in words)
                return has_flag or (is_piped and harness.reads_piped_prompt)
    except psutil.Error:
        pass  # Another user's process is no harness of ours.
    return False
