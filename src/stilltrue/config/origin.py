"""The remote that names a project, resolved as git and ssh resolve it, from their config files. Light.

Neither program is asked: hooks start no process, and `ssh -G` would run `Match exec` commands with a host
name that a cloned project chose.
"""

from __future__ import annotations

import os

from stilltrue.base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_PREFERRED_REMOTES = ("origin", "upstream")
# Hosts that serve one repository under another name for ssh.
_HOSTS = {
    "ssh.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
}
_DEEPEST_INCLUDE = 10  # git's own limit


def remotes_of(git_dir: str, main: str) -> tuple[str, ...]:
    """The names of a project's remote: the one that identifies it, then the others that it goes by here."""
    urls: dict[str, str] = {}
    rewrites: dict[str, str] = {}
    for path in (*_global_configs(), os.path.join(git_dir, "config")):
        for section, name, key, value in _git_settings(path, git_dir):
            if (section, key) == ("remote", "url"):
                urls.setdefault(name, value)
            elif (section, key) == ("url", "insteadof"):
                rewrites.setdefault(value, name)
    written = next((urls[name] for name in (*_PREFERRED_REMOTES, *urls) if name in urls), None)
    if not written:
        return ()
    prefix = max(filter(written.startswith, rewrites), key=len, default="")
    rewritten = rewrites.get(prefix, "") + written[len(prefix) :]
    names = [
        normalise_remote(
            url if os.path.isabs(url) or ":" in url else os.path.realpath(os.path.join(main, url))
        )
        for url in (_through_ssh(rewritten), rewritten, written)
    ]
    # A tunnel, an address or a local mirror says how this machine gets there, and not which project it is.
    return tuple(dict.fromkeys(sorted(names, key=lambda name: not _is_domain(name.partition("/")[0]))))


def normalise_remote(url: str) -> str:
    """`host/owner/name`, whatever the transport, with no credentials. A local remote stays a path."""
    _, host, path = _parts(url)
    if host is None:
        return path.replace("\\", "/").rstrip("/").removesuffix(".git").rstrip("/") or path
    host, path = host.lower().removeprefix("www."), path.strip("/").lower().removesuffix(".git")
    if host == "ssh.dev.azure.com":
        host, path = "dev.azure.com", path.removeprefix("v3/")
    return f"{_HOSTS.get(host, host)}/{path.replace('/_git/', '/')}"


def _parts(url: str) -> tuple[str, str | None, str]:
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


def _is_domain(host: str) -> bool:
    return "." in host and host[-1].isalpha()


def _through_ssh(url: str) -> str:
    scheme, host, path = _parts(url)
    config = os.path.expanduser("~/.ssh/config")
    if not (host and "ssh" in scheme and os.path.isfile(config)):
        return url
    from stilltrue.config import ssh_hosts

    return f"ssh://{ssh_hosts.real_host(host, config)}/{path}"


def _global_configs() -> list[str]:
    system = os.environ.get("GIT_CONFIG_SYSTEM", "/etc/gitconfig")
    paths = [] if os.environ.get("GIT_CONFIG_NOSYSTEM") else [system]
    if "GIT_CONFIG_GLOBAL" in os.environ:
        return [*paths, os.environ["GIT_CONFIG_GLOBAL"]]
    folder = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return [*paths, os.path.join(folder, "git", "config"), os.path.expanduser("~/.gitconfig")]


def _git_settings(path: str, git_dir: str, depth: int = 0) -> Iterator[tuple[str, str, str, str]]:
    """Each section, subsection, key and value, with those of included files in their place."""
    section = name = ""
    for raw in files.read_names(path).splitlines():
        line = raw.strip()
        if line.startswith("["):
            header, _, line = line[1:].partition("]")
            section, _, name = header.partition(" ")
            section, name = section.lower(), name.strip().strip('"').replace("\\\\", "\\")
        if section not in ("remote", "url", "include", "includeif"):
            continue
        key, _, value = line.partition("=")
        key = key.strip().lower()
        value = value.partition(" #")[0].partition(" ;")[0].strip().strip('"').replace("\\\\", "\\")
        if key == "path" and depth < _DEEPEST_INCLUDE:
            if section == "include" or (section == "includeif" and _is_met(name, path, git_dir)):
                included = os.path.join(os.path.dirname(path), os.path.expanduser(value))
                yield from _git_settings(included, git_dir, depth + 1)
        elif value:
            yield section, name, key, value


def _is_met(condition: str, config: str, git_dir: str) -> bool:
    """Only conditions on the folder count: by any other, a project's name would change with its branch."""
    kind, _, pattern = condition.partition(":")
    if kind not in ("gitdir", "gitdir/i"):
        return False
    below = "*" if pattern.endswith("/") else ""
    if pattern.startswith(("~/", "./")) or os.path.isabs(pattern):
        pattern = os.path.realpath(os.path.join(os.path.dirname(config), os.path.expanduser(pattern)))
    else:
        pattern = "*/" + pattern.rstrip("/")
    pattern, folder = (text.replace(os.sep, "/") for text in (pattern + (below and "/*"), git_dir))
    return (
        files.matches(pattern.lower(), folder.lower())
        if kind == "gitdir/i"
        else files.matches(pattern, folder)
    )
