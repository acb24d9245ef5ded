"""One name for all the spellings of a remote's URL."""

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
