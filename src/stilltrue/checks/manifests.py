"""The dependencies and tool versions that a project's manifests declare."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple
from xml.etree import ElementTree

from packaging.requirements import InvalidRequirement
from packaging.requirements import Requirement as PythonRequirement

from stilltrue.checks import syntax
from stilltrue.checks.result import Unrunnable


class Requirement(NamedTuple):
    """`version` is as the manifest spells it, and may be empty. A `minimum` is the oldest that is supported."""

    name: str
    version: str = ""
    minimum: bool = False
    is_package: bool = True  # rather than the project itself, or a platform that it only pins


Reader = Callable[[str], Iterator[Requirement]]
OWN_VERSION = "version"
# A project goes on using these when it stops pinning their version.
_PLATFORMS = frozenset(
    {"node", "python", "go", "rust", "java", "ruby", "php", "dotnet", "npm", "pnpm", "yarn", "bun"}
)
_SYNONYMS = {
    "nodejs": "node",
    "golang": "go",
    "jdk": "java",
    "openjdk": "java",
    "msrv": "rust",
    "rustedition": "edition",
    "tailwind": "tailwindcss",
    "postgresql": "postgres",
    "net": "dotnet",
    "springbootstarterparent": "springboot",
    "orgspringframeworkboot": "springboot",
}
# A manifest can declare these without spelling them so.
_IMPLIED = _PLATFORMS | set(_SYNONYMS.values())


def is_manifest(path: str) -> bool:
    return _reader(path) is not None


@lru_cache(maxsize=8192)
def requirements(text: str, path: str) -> dict[str, list[Requirement]]:
    """What a manifest declares, under each `key` that prose may call it by. Raises Unrunnable."""
    found: dict[str, list[Requirement]] = {}
    reader = _reader(path)
    try:
        for requirement in reader(text) if reader and text.strip() else ():
            for name in _names(requirement.name):
                is_package = requirement.is_package and name not in _PLATFORMS
                found.setdefault(name, []).append(requirement._replace(is_package=is_package))
    except (ValueError, AttributeError, TypeError, RecursionError, ElementTree.ParseError):
        raise Unrunnable(f"{path} cannot be parsed") from None
    return found


def declares(text: str, path: str, wanted: str) -> bool:
    """Whether a manifest has a `key`. Most words are nowhere in its text, which spares parsing it."""
    try:
        return (wanted in _IMPLIED or wanted in _squeezed(text)) and wanted in requirements(text, path)
    except Unrunnable:
        return False


@lru_cache(maxsize=8192)
def _squeezed(text: str) -> str:
    return text.lower().replace("-", "").replace("_", "").replace(".", "").replace(" ", "")


@lru_cache(maxsize=8192)
def key(name: str) -> str:
    """The same for "Next.js" and `next`, or "Spring Boot" and `spring-boot`."""
    squeezed = _squeezed(name.lower().removesuffix(".js"))
    return _SYNONYMS.get(squeezed, squeezed)


def is_platform(name: str) -> bool:
    return key(name) in _PLATFORMS


def _names(name: str) -> set[str]:
    if name.startswith("@"):
        scope, _, package = name[1:].partition("/")
        return {key(name), *([key(scope)] if package in ("core", "framework", scope) else [])}
    # A Go module, a Maven artifact and a PHP package all end in the name that people use.
    first, *_, last = ["", *re.split("[/:]", re.sub(r"/v\d+$", "", name))]
    return {key(name), key(name.partition("/")[0] if last == "framework" else last)} - {first}


def _package_json(text: str) -> Iterator[Requirement]:
    data = json.loads(text)
    for group in (
        "dependencies",
        "devDependencies",
        "optionalDependencies",
        "require",
        "require-dev",
        "volta",
    ):
        yield from (Requirement(name, str(version)) for name, version in (data.get(group) or {}).items())
    for group in ("engines", "peerDependencies"):
        yield from (
            Requirement(name, str(version), True) for name, version in (data.get(group) or {}).items()
        )
    if manager := data.get("packageManager"):
        yield Requirement(*manager.partition("+")[0].split("@")[:2])
    yield from _own(data)


def _own(table: dict[str, Any]) -> Iterator[Requirement]:
    """A package of the project is one that its other packages can depend on."""
    if isinstance(table.get("name"), str):
        yield Requirement(table["name"], is_package=False)
    if isinstance(table.get("version"), str):
        yield Requirement(OWN_VERSION, table["version"])


def _pyproject(text: str) -> Iterator[Requirement]:
    data = tomllib.loads(text)
    project, tools = data.get("project", {}), data.get("tool", {})
    poetry = tools.get("poetry", {})
    lists = [project.get("dependencies"), data.get("build-system", {}).get("requires")]
    lists += [tools.get("uv", {}).get("dev-dependencies"), *data.get("dependency-groups", {}).values()]
    lists += [*project.get("optional-dependencies", {}).values()]
    lists += [*tools.get("pdm", {}).get("dev-dependencies", {}).values()]
    lists += [
        env.get(group)
        for env in tools.get("hatch", {}).get("envs", {}).values()
        for group in ("dependencies", "extra-dependencies")
    ]
    yield from _requirements_txt(
        "\n".join(line for lines in lists for line in lines or () if isinstance(line, str))
    )
    if "requires-python" in project:
        yield Requirement("python", project["requires-python"], True)
    for table in (poetry, *poetry.get("group", {}).values()):
        yield from _table(table.get("dependencies", {}) | table.get("dev-dependencies", {}))
    yield from _own(poetry | project)


def _table(table: dict[str, Any]) -> Iterator[Requirement]:
    for name, value in table.items():
        version = value.get("version", "") if isinstance(value, dict) else value
        yield Requirement(name, version if isinstance(version, str) else "", name == "python")


def _requirements_txt(text: str) -> Iterator[Requirement]:
    for line in text.split("\n"):
        # What pip adds to PEP 508: comments, options and continued lines.
        with suppress(InvalidRequirement):
            parsed = PythonRequirement(re.split(r"\s(?:#|--|\\$)", line.strip())[0])
            yield Requirement(parsed.name, str(parsed.specifier))


def _setup(text: str) -> Iterator[Requirement]:
    if found := re.search(r"""python_requires\s*=\s*["']?([^"'\n]+)""", text):
        yield Requirement("python", found[1], True)
    for listed in re.findall(
        r"(?:_requires?|extras_require)\s*=\s*([\[{][\s\S]*?[\]}],?\n|(?:\n[ \t]+.+)+)", text
    ):
        yield from _requirements_txt("\n".join(re.findall(r"""["']([^"']+)["']""", listed)) or listed)


def _pipfile(text: str) -> Iterator[Requirement]:
    data = tomllib.loads(text)
    yield from _table(data.get("packages", {}) | data.get("dev-packages", {}))
    yield Requirement("python", data.get("requires", {}).get("python_version", ""))


def _cargo(text: str) -> Iterator[Requirement]:
    data = tomllib.loads(text)
    for table in (data, data.get("workspace", {}), *data.get("target", {}).values()):
        for group in ("dependencies", "dev-dependencies", "build-dependencies"):
            yield from _crates(table.get(group, {}))
        package = table.get("package", {})
        for field, name in (("rust-version", "rust"), ("edition", "edition")):
            if isinstance(package.get(field), str):
                yield Requirement(name, package[field], name == "rust")
        yield from _own(package)


def _crates(table: dict[str, Any]) -> Iterator[Requirement]:
    """A crate may be renamed, and a bare version is a caret range."""
    renamed = {
        crate["package"]: crate for crate in table.values() if isinstance(crate, dict) and "package" in crate
    }
    for crate in _table(table | renamed):
        yield crate._replace(version=f"^{crate.version}") if crate.version[:1].isdigit() else crate


def _go_mod(text: str) -> Iterator[Requirement]:
    yield from (Requirement("go", version, True) for version in re.findall(r"(?m)^go +(\S+)", text))
    yield from (Requirement("go", version) for version in re.findall(r"(?m)^toolchain +go(\S+)", text))
    yield from (Requirement(*found) for found in re.findall(r"(?m)^(?:require)?[ \t]+(\S+) (v\d\S*)", text))


def _pom(text: str) -> Iterator[Requirement]:
    elements = list(_xml(text))
    properties = {element.tag: (element.text or "").strip() for element in elements}

    def filled(value: str | None) -> str:
        return re.sub(r"\$\{([\w.-]+)\}", lambda found: properties.get(found[1], ""), value or "").strip()

    for element in elements:
        if artifact := filled(element.findtext("artifactId")):
            yield Requirement(artifact, filled(element.findtext("version")))
        if element.tag.removeprefix("maven.compiler.") in ("release", "source", "target"):
            if (level := filled(element.text).removeprefix("1.")).isdigit():
                yield Requirement("java", level, True)
        elif element.tag.endswith((".version", "-version")):
            yield Requirement(element.tag[: -len(".version")], filled(element.text))


def _xml(text: str) -> Iterator[ElementTree.Element]:
    """Every element, without its namespace."""
    for element in ElementTree.fromstring(text.lstrip()).iter():
        element.tag = element.tag.rpartition("}")[2]
        yield element


def _gradle(text: str) -> Iterator[Requirement]:
    text = re.sub(r"(?m)^\s*//.*|/\*\s[\s\S]*?\*/", "", text)
    for found in re.findall(r"""["']([\w.-]+:[\w.-]+)(?::([^"':]*))?["']""", text):
        yield Requirement(*found)
    for kotlin, name, version in re.findall(
        r"""(kotlin)?[( ]["']([\w.-]+)["']\)? version ["']([^"']+)""", text
    ):
        yield Requirement("kotlin" if kotlin or ".kotlin." in name else name, version)
    java = r"""(?:JavaLanguageVersion\.of\(|jvmToolchain\(|VERSION_|sourceCompatibility *=? *["']?)(?:1[._])?(\d+)"""
    yield from (Requirement("java", version, True) for version in re.findall(java, text))
    yield from _properties(text)


def _properties(text: str) -> Iterator[Requirement]:
    named = r"""(?m)^\s*(?:val |def |ext\.)?([\w.-]+?)[._-]?[vV]ersion *= *["']?(\d[^\s"']*)"""
    for name, version in re.findall(named, text):
        yield from {Requirement(name, version), Requirement(re.split("[._]", name)[0], version)}
    yield from (Requirement("gradle", version) for version in re.findall(r"/gradle-([\d.]+)-", text))


def _version_catalog(text: str) -> Iterator[Requirement]:
    data = tomllib.loads(text)
    versions = {name: value for name, value in data.get("versions", {}).items() if isinstance(value, str)}
    yield from _table(versions)
    for name, library in (data.get("libraries", {}) | data.get("plugins", {})).items():
        if isinstance(library, str):
            *module, version = library.split(":")
            yield Requirement(":".join(module), version)
            continue
        version = library.get("version", "")
        version = versions.get(version.get("ref"), "") if isinstance(version, dict) else version
        yield Requirement(library.get("module") or library.get("id") or library.get("name", name), version)


def _mise(text: str) -> Iterator[Requirement]:
    return (each._replace(minimum=False) for each in _table(tomllib.loads(text).get("tools", {})))


def _rust_toolchain(text: str) -> Iterator[Requirement]:
    channel = tomllib.loads(text).get("toolchain", {}).get("channel", "")
    if channel[:1].isdigit():
        yield Requirement("rust", channel)


def _yaml_versions(text: str) -> Iterator[Requirement]:
    for entry in syntax.parse(text, "manifest.yaml").definitions():
        if entry.parents and entry.value and entry.value.lstrip("~^>=")[:1].isdigit():
            yield Requirement(entry.name, entry.value)


def _pre_commit(text: str) -> Iterator[Requirement]:
    entries = syntax.parse(text, "manifest.yaml").definitions()
    return (Requirement(entry.value) for entry in entries if entry.name == "id" and entry.value)


def _tool_versions(text: str) -> Iterator[Requirement]:
    for name, *listed in filter(None, (line.partition("#")[0].split() for line in text.split("\n"))):
        # A vendor may come first, as in `temurin-21`.
        yield from (Requirement(name, re.sub(r"^\D+", "", version)) for version in listed)


def _pairs(pattern: str) -> Reader:
    """A reader for a file in which a pattern finds each name and its version."""
    return lambda text: (Requirement(*found) for found in re.findall(pattern, text, re.MULTILINE))


def _pin(name: str) -> Reader:
    """A reader for a file that pins one tool."""
    return lambda text: (
        Requirement(name, version) for version in re.findall(r"(?m)^\D{0,8}(\d[\w.]*)", text)
    )


_READERS: dict[str, Reader] = {
    "package.json": _package_json,
    "composer.json": _package_json,
    "pnpm-workspace.yaml": _yaml_versions,
    "pyproject.toml": _pyproject,
    "setup.py": _setup,
    "setup.cfg": _setup,
    "Pipfile": _pipfile,
    ".pre-commit-config.yaml": _pre_commit,
    "Cargo.toml": _cargo,
    "go.mod": _go_mod,
    "pom.xml": _pom,
    "build.gradle": _gradle,
    "build.gradle.kts": _gradle,
    "gradle.properties": _properties,
    "gradle-wrapper.properties": _properties,
    "libs.versions.toml": _version_catalog,
    "Gemfile": _pairs(r"""^\s*(?:gem ["']|(?=ruby ))([\w-]+)["']?(?:,? *["']([^"']+))?"""),
    "mix.exs": _pairs(r"""(?:\{:|^\s*(?=elixir:))(\w+)[,:] *"([~>= ]*\d[^"]*)"""),
    "pubspec.yaml": _yaml_versions,
    "mise.toml": _mise,
    ".mise.toml": _mise,
    ".tool-versions": _tool_versions,
    ".nvmrc": _pin("node"),
    ".node-version": _pin("node"),
    ".python-version": _pin("python"),
    ".ruby-version": _pin("ruby"),
    ".java-version": _pin("java"),
    "rust-toolchain": _pin("rust"),
    "rust-toolchain.toml": _rust_toolchain,
}


def _csproj(text: str) -> Iterator[Requirement]:
    for element in list(_xml(text)):
        if element.tag in ("PackageReference", "PackageVersion") and (name := element.get("Include")):
            yield Requirement(name, element.get("Version") or element.findtext("Version") or "")
        elif element.tag in ("TargetFramework", "TargetFrameworks"):
            targets = re.findall(r"\bnet(\d+\.\d+)", element.text or "")
            yield from (Requirement("dotnet", version) for version in targets)


def _reader(path: str) -> Reader | None:
    name = path[path.rfind("/") + 1 :]
    if name.endswith((".txt", ".in")) and "requirements" in path:
        return _requirements_txt
    return _csproj if name.endswith((".csproj", ".props")) else _READERS.get(name)
