"""The address of a memory repo's remote, as it is stored and as it is shown."""

from __future__ import annotations

import os
import re
from urllib.parse import unquote

_URL = re.compile(r"([a-z][\w+.-]*)://(\S*)@", re.I)
_QUERY = re.compile(r"(://[^\s?]*)\?[^\s']*")
# A shorter password is too likely to be a word of the message around it.
_SHORTEST_SECRET = 6


def address(remote: str, folder: str) -> str:
    """A URL as it is, and a path made absolute from `folder`, so that it means the same wherever git runs."""
    remote = remote.strip()
    if not remote or (":" in remote.partition("/")[0] and not os.path.isabs(remote)):
        return remote
    return os.path.realpath(os.path.join(folder, os.path.expanduser(remote)))


def without_credentials(text: str, url: str = "") -> str:
    """A URL, or a message about `url`, that is safe to print."""
    found = _URL.match(url)
    user, _, password = (found[2] if found else "").partition(":")
    text = _QUERY.sub(r"\1", _URL.sub(_without_user, text))
    for secret in (
        (password or user, unquote(password or user)) if found and _without_user(found) != found[0] else ()
    ):
        text = text.replace(secret, "***") if len(secret) >= _SHORTEST_SECRET else text
    return text


def _without_user(found: re.Match[str]) -> str:
    """Over http the user name may be a token. Over ssh it is not, and the address needs it."""
    return found[0] if found[1].lower().endswith("ssh") and ":" not in found[2] else f"{found[1]}://"
