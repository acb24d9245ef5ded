"""What an audited file takes for granted: the folder in `tests/unit/test_*.py`, or in `plugins/<name>/`.

Losing it makes a line stale. Its presence proves nothing, so its check is reported only if it fails.
"""

from __future__ import annotations

import re
from itertools import islice

from stilltrue.checks.derive import reliance
from stilltrue.checks.derive.mentions import Mention

_PATTERN = re.compile(r"`((?:[\w.-]+/)+)[\w.-]*[*<{][^`\s]*`")
_MOST = 32


def in_prose(text: str) -> list[Mention]:
    found = (
        Mention(each[1], *each.span(1), is_guess=True, is_incidental=True) for each in _PATTERN.finditer(text)
    )
    return [each for each in islice(found, _MOST) if reliance.relied_on(text, each, [])]
