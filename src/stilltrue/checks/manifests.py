"""The dependencies and tool versions that a project's manifests declare.

Each format's library is imported by its reader. Together they would add a quarter to the time of saving a note.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from stilltrue.checks import syntax
from stilltrue.checks.result import Unrunnable


class Requirement(NamedTuple):
    """`version` is as the manifest spells it, and may be empty. A `minimum` is the oldest that is supported."""

    name: str
    version: str = ""
    minimum: bool = False
    is_package: bool = True  # rather than the project itself, or a platform that it only pins
    is_indirect: bool = False  # only another package needs it, so no text calls it by a short name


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
    return path.endswith(_ENDINGS) and _reader(path) is not None


@lru_cache(maxsize=8192)
def requirements(text: str, path: str) -> dict[str, list[Requirement]]:
    """What a manifest declares, under each `key` that prose may call it by. Raises Unrunnable."""
    found: dict[str, list[Requirement]] = {}
    reader = _reader(path)
    try:
        for requirement in reader(text) if reader and text.strip() else ():
            for name in [key(requirement.name)] if requirement.is_indirect else _names(requirement.name):
                is_package = requirement.is_package and name not in _PLATFORMS
                version = spelled(name, requirement.version)
                found.setdefault(name, []).append(
                    requirement._replace(version=version, is_package=is_package)
                )
    except (ValueError, AttributeError, TypeError, RecursionError, SyntaxError):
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


@lru_cache(maxsize=256)
def programs(text: str, path: str) -> frozenset[str]:
    """What a manifest calls its own package and the commands that it installs."""
    found = set[str]()
    table = "scripts" if path.endswith("pyproject.toml") else "bin"  # npm's scripts are tasks
    for each in syntax.parse(text, path).definitions():
        if each.parents[-1:] == (table,) and each.name != "name":
            found.add(each.name)
        elif each.name == "name" and each.value:
            found.add(each.value.rpartition("/")[2])
    return frozenset(found)


def is_platform(name: str) -> bool:
    return key(name) in _PLATFORMS


def spelled(name: str, version: str) -> str:
    """Java 1.8 is Java 8."""
    return version.removeprefix("1.") if key(name) == "java" else version


def _names(name: str) -> set[str]:
    if name.startswith("@"):
        scope, _, package = name[1:].partition("/")
        return {key(name), *([key(scope)] if package in ("core", "framework", scope) else [])}
    # A Go module, a Maven artifact and a PHP package all end in the name that people use.
    last = re.split("[/:]", re.sub(r"/v\d+$", "", name))[-1]
    return {key(name), key(name.partition("/")[0] if last == "framework" else last)} - {""}


def _toml(text: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads(text)


def _at(data: Any, paths: str) -> Iterator[Any]:
    """The values at each of some dotted paths, in which `*` is any key."""
    for path in paths.split():
        found = [data]
        for step in path.split("."):
            tables = (each for each in found if isinstance(each, dict))
            found = [value for table in tables for name, value in table.items() if step in (name, "*")]
        yield from found


def _listed(data: Any, paths: str, *, minimum: bool = False) -> Iterator[Requirement]:
    """What the tables of packages, or the lists of Python requirements, at these paths declare."""
    for group in _at(data, paths):
        if isinstance(group, list):
            yield from _requirements_txt("\n".join(line for line in group if isinstance(line, str)))
        elif isinstance(group, dict):
            for name, value in group.items():
                details = value if isinstance(value, dict) else {"version": value}
                version = details.get("version")
                # Cargo lets a crate go by another name than its package's.
                for each in dict.fromkeys((name, details.get("package") or name)):
                    yield Requirement(str(each), version if isinstance(version, str) else "", minimum)


def _field(data: Any, paths: str, name: str, *, minimum: bool = False) -> Iterator[Requirement]:
    """The version of one thing, which has a key of its own."""
    return (Requirement(name, version, minimum) for version in _at(data, paths) if isinstance(version, str))


def _own(table: dict[str, Any]) -> Iterator[Requirement]:
    """A package of the project is one that its other packages can depend on."""
    if isinstance(table.get("name"), str):
        yield Requirement(table["name"], is_package=False)
    yield from _field(table, "version", OWN_VERSION)


def _package_json(text: str) -> Iterator[Requirement]:
    data = json.loads(text)
    yield from _listed(data, "dependencies devDependencies optionalDependencies require require-dev volta")
    yield from _listed(data, "engines peerDependencies", minimum=True)
    if manager := data.get("packageManager"):
        yield Requirement(*manager.partition("+")[0].split("@")[:2])
    yield from _own(data)


def _pyproject(text: str) -> Iterator[Requirement]:
    data = _toml(text)
    groups = """
        project.dependencies project.optional-dependencies.* dependency-groups.* build-system.requires
        tool.uv.dev-dependencies tool.pdm.dev-dependencies.*
        tool.hatch.envs.*.dependencies tool.hatch.envs.*.extra-dependencies
        tool.poetry.dependencies tool.poetry.dev-dependencies tool.poetry.group.*.dependencies"""
    yield from (each._replace(minimum=each.name == "python") for each in _listed(data, groups))
    yield from _field(data, "project.requires-python", "python", minimum=True)
    yield from _own(data.get("tool", {}).get("poetry", {}) | data.get("project", {}))


def _requirements_txt(text: str) -> Iterator[Requirement]:
    from packaging import requirements as pep508

    for line in text.split("\n"):
        # What pip adds to PEP 508: comments, options and continued lines.
        with suppress(pep508.InvalidRequirement):
            parsed = pep508.Requirement(re.split(r"\s(?:#|--|\\$)", line.strip())[0])
            yield Requirement(parsed.name, str(parsed.specifier))


def _cargo(text: str) -> Iterator[Requirement]:
    data = _toml(text)
    for table in (data, *_at(data, "workspace target.*")):
        for crate in _listed(table, "dependencies dev-dependencies build-dependencies"):
            # To Cargo, a bare version is a caret range.
            yield crate._replace(version=f"^{crate.version}") if crate.version[:1].isdigit() else crate
        yield from _field(table, "package.rust-version", "rust", minimum=True)
        yield from _field(table, "package.edition", "edition")
        yield from _own(table.get("package", {}))


def _go_mod(text: str) -> Iterator[Requirement]:
    yield from (Requirement("go", version, True) for version in re.findall(r"(?m)^go +(\S+)", text))
    yield from (Requirement("go", version) for version in re.findall(r"(?m)^toolchain +go(\S+)", text))
    for name, version, indirect in re.findall(r"(?m)^(?:require)?[ \t]+(\S+) (v\d\S*)( // indirect)?", text):
        yield Requirement(name, version, is_indirect=bool(indirect))


def _pom(text: str) -> Iterator[Requirement]:
    elements = list(_xml(text))
    properties = {element.tag: (element.text or "").strip() for element in elements}

    def filled(value: str | None) -> str:
        return re.sub(r"\$\{([\w.-]+)\}", lambda found: properties.get(found[1], ""), value or "").strip()

    for element in elements:
        if artifact := filled(element.findtext("artifactId")):
            yield Requirement(artifact, filled(element.findtext("version")))
        if element.tag.removeprefix("maven.compiler.") in ("release", "source", "target"):
            if (level := filled(element.text))[:1].isdigit():
                yield Requirement("java", level, True)
        elif element.tag.endswith((".version", "-version")):
            yield Requirement(element.tag[: -len(".version")], filled(element.text))


def _xml(text: str) -> Iterator[Any]:
    """Every element, without its namespace."""
    from xml.etree import ElementTree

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


def _pin(name: str, before: str = r"\D{0,8}") -> Reader:
    """A reader for a file that pins one tool."""
    return lambda text: (Requirement(name, each) for each in re.findall(rf"(?m)^{before}(\d[\w.]*)", text))


def _tables(paths: str) -> Reader:
    """A reader for a TOML file that has tables of packages at these paths."""
    return lambda text: _listed(_toml(text), paths)


_READERS: dict[str, Reader] = {
    "package.json": _package_json,
    "composer.json": _package_json,
    "pnpm-workspace.yaml": _yaml_versions,
    "pyproject.toml": _pyproject,
    "Pipfile": _tables("packages dev-packages"),
    ".pre-commit-config.yaml": _pre_commit,
    "Cargo.toml": _cargo,
    "go.mod": _go_mod,
    "pom.xml": _pom,
    "build.gradle": _gradle,
    "build.gradle.kts": _gradle,
    "gradle.properties": _properties,
    "gradle-wrapper.properties": _properties,
    "libs.versions.toml": _tables("versions"),
    "Gemfile": _pairs(r"""^\s*(?:gem ["']|(?=ruby ))([\w-]+)["']?(?:,? *["']([^"']+))?"""),
    "mix.exs": _pairs(r"""(?:\{:|^\s*(?=elixir:))(\w+)[,:] *"([~>= ]*\d[^"]*)"""),
    "pubspec.yaml": _yaml_versions,
    "mise.toml": _tables("tools"),
    ".mise.toml": _tables("tools"),
    ".tool-versions": _tool_versions,
    ".nvmrc": _pin("node"),
    ".node-version": _pin("node"),
    ".python-version": _pin("python"),
    ".ruby-version": _pin("ruby"),
    ".java-version": _pin("java"),
    "rust-toolchain": _pin("rust"),
    "rust-toolchain.toml": _pin("rust", r"""channel *= *["']"""),
}
# These can declare a package in a way that is not read.
UNREAD = ("setup.py", "setup.cfg", "libs.versions.toml", "environment.yml", "environment.yaml")
_ENDINGS = (*_READERS, ".txt", ".in", ".csproj", ".props")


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
