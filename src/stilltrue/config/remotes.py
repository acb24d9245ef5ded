"""A remote's address: as it is compared, stored and shown."""

import os
import re

_URL = re.compile(r"([a-z][\w+.-]*)://(\S*)@", re.I)
_QUERY = re.compile(r"(://[^\s?]*)\?[^\s']*")
# A shorter password is too likely to be a word of the message around it.
_SHORTEST_SECRET = 6
# Hosts that serve one repository under another name for ssh.
_HOSTS = {
    "ssh.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
}


def normalise_remote(url: str) -> str:
    """`host/owner/name`, whatever the transport, with no credentials. A local remote stays a path."""
    _, host, path = split_url(url)
    if host is None:
        return path.replace("\\", "/").rstrip("/").removesuffix(".git").rstrip("/") or path
    host, path = host.lower().removeprefix("www."), path.strip("/").lower().removesuffix(".git")
    if host == "ssh.dev.azure.com":
        host, path = "dev.azure.com", path.removeprefix("v3/")
    return f"{_HOSTS.get(host, host)}/{path.replace('/_git/', '/')}"


def split_url(url: str) -> tuple[str, str | None, str]:
    """The scheme, host and path. A local remote has no host."""
    url = url.strip()
    scheme, found, rest = url.partition("://")
    if found and scheme.lower() == "file":
        url, found = rest, ""
    if found:
        host, _, path = rest.partition("?")[0].rpartition("@")[2].partition("/")
        return scheme.lower(), host.partition(":")[0], path
    if ":" in url.partition("/")[0] and url[1:2] != ":":
        host, _, path = url.partition(":")
        return "ssh", host.rpartition("@")[2], path
    return "file", None, url


def address(remote: str, folder: str) -> str:
    """A URL as it is, and a path made absolute from `folder`, so that it means the same wherever git runs."""
    remote = remote.strip()
    if not remote or (":" in remote.partition("/")[0] and not os.path.isabs(remote)):
        return remote
    return os.path.realpath(os.path.join(folder, os.path.expanduser(remote)))


def without_credentials(text: str, url: str = "") -> str:
    """A URL, or a message about `url`, that is safe to print."""
    from urllib.parse import unquote  # Every write loads this module.

    text = _QUERY.sub(r"\1", _URL.sub(_without_user, text))
    if (found := _URL.match(url)) and _without_user(found) != found[0]:
        user, _, password = found[2].partition(":")
        for secret in (password or user, unquote(password or user)):
            text = text.replace(secret, "***") if len(secret) >= _SHORTEST_SECRET else text
    return text


def _without_user(found: re.Match[str]) -> str:
    """Over http the user name may be a token. Over ssh it is not, and the address needs it."""
    return found[0] if found[1].lower().endswith("ssh") and ":" not in found[2] else f"{found[1]}://"
