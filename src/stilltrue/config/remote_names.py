"""The names of a project's remote, from git's settings and the person's ssh config."""

import glob
import os
from collections.abc import Iterator
from fnmatch import fnmatchcase

from stilltrue.base import files, git
from stilltrue.base.cache import Sources
from stilltrue.config.remotes import normalise_remote, split_url

_PREFERRED_REMOTES = ("origin", "upstream")
_TIMEOUT_SECONDS = 10
_DEEPEST_INCLUDE = 16  # ssh's own limit


def find(git_dir: str, main: str, sources: Sources) -> list[str]:
    """The name that identifies the project, then the others that its remote goes by here."""
    urls: dict[str, str] = {}
    rewrites: dict[str, str] = {}
    for key, value in _git_settings(git_dir, sources):
        section, _, rest = key.partition(".")
        name, _, variable = rest.rpartition(".")
        if value and (section, variable) == ("remote", "url"):
            urls.setdefault(name, value)
        elif value and (section, variable) == ("url", "insteadof"):
            rewrites.setdefault(value, name)
    written = next((urls[name] for name in (*_PREFERRED_REMOTES, *urls) if name in urls), None)
    if not written:
        return []
    prefix = max(filter(written.startswith, rewrites), key=len, default="")
    rewritten = rewrites.get(prefix, "") + written[len(prefix) :]
    names = [
        normalise_remote(
            url if os.path.isabs(url) or ":" in url else os.path.realpath(os.path.join(main, url))
        )
        for url in (_through_ssh(rewritten, sources), rewritten, written)
    ]
    # A tunnel, an address or a local mirror says how this machine gets there, and not which project it is.
    return list(dict.fromkeys(sorted(names, key=lambda name: not _is_domain(name.partition("/")[0]))))


def _is_domain(host: str) -> bool:
    return "." in host and host[-1].isalpha()


def _through_ssh(url: str, sources: Sources) -> str:
    scheme, host, path = split_url(url)
    if not (host and "ssh" in scheme):
        return url
    return f"ssh://{real_host(host, os.path.expanduser('~/.ssh/config'), sources)}/{path}"


def _git_settings(git_dir: str, sources: Sources) -> list[tuple[str, str]]:
    """Each key and value, in git's order. Raises StilltrueError, as a guess could choose the wrong profile."""
    own = os.path.join(git_dir, "config")
    for path in (own, *_personal_files()):
        sources.add(path)
    # Git passes over the config of a repository that it cannot open, as one of a newer format, so it is named too.
    options = (f"--git-dir={git_dir}", "-c", f"include.path={own}")
    arguments = (*options, "config", "--list", "--show-origin", "-z")
    env = git.with_own_config()
    fields = os.fsdecode(git.run(git_dir, *arguments, env=env, timeout=_TIMEOUT_SECONDS).stdout).split("\0")
    settings = []
    for origin, entry in zip(fields[:-1:2], fields[1::2], strict=True):
        key, _, value = entry.partition("\n")
        if origin.startswith("file:"):
            path = os.path.join(git_dir, origin.removeprefix("file:"))
            sources.add(path)
            if key.startswith(("include.", "includeif.")):
                sources.add(os.path.join(os.path.dirname(path), os.path.expanduser(value)))
            settings.append((key, value))
    return settings


def _personal_files() -> list[str]:
    """Git does not name the files that are missing or empty, and one of them may be filled in later."""
    folder = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    chosen = os.environ.get("GIT_CONFIG_GLOBAL")
    return [chosen] if chosen else [os.path.join(folder, "git", "config"), os.path.expanduser("~/.gitconfig")]


def real_host(alias: str, config: str, sources: Sources) -> str:
    """The host behind a name in the person's ssh config. As in ssh, the first `HostName` that applies wins.

    `ssh -G` is not asked: it would run `Match exec` commands with a host name that a cloned project chose.
    """
    names = _host_names(alias, config, os.path.dirname(config), sources)
    return next(names, alias).replace("%h", alias)


def _host_names(alias: str, path: str, folder: str, sources: Sources, depth: int = 0) -> Iterator[str]:
    sources.add(path)
    block = ["host", "*"]
    for line in files.read_names(path).splitlines():
        if not line.lstrip().lower().startswith(("host", "match", "include")):
            continue
        key, *values = [word.strip('"') for word in line.partition(" #")[0].replace("=", " ").split()]
        key = key.lower()
        if key in ("host", "match"):
            block = [key, *values]
        elif key == "hostname" and values and _applies(block, alias):
            yield values[0]
        elif key == "include" and depth < _DEEPEST_INCLUDE and _applies(block, alias):
            for value in values:
                pattern = os.path.join(folder, os.path.expanduser(value))
                sources.add(os.path.dirname(pattern))  # Its signature changes when it gains a file.
                for included in sorted(glob.glob(pattern)):
                    yield from _host_names(alias, included, folder, sources, depth + 1)


def _applies(block: list[str], alias: str) -> bool:
    """A `Match` on anything but the host, such as `exec`, cannot be judged here and does not apply."""
    kind, *words = block
    if kind == "host":
        return _is_listed(alias, words)
    if [word.lower() for word in words] == ["all"]:
        return True
    return len(words) % 2 == 0 and all(
        criterion.lower() in ("host", "originalhost")
        and _is_listed(alias.lower(), patterns.lower().split(","))
        for criterion, patterns in zip(words[::2], words[1::2], strict=True)
    )


def _is_listed(alias: str, patterns: list[str]) -> bool:
    found = [pattern for pattern in patterns if fnmatchcase(alias, pattern.removeprefix("!"))]
    return bool(found) and not any(pattern.startswith("!") for pattern in found)
