"""One note as a markdown bullet: `- TEXT [key: value; ...]`, with its checks and sub-bullets nested below."""

from __future__ import annotations

import re
from collections.abc import Sequence

from stilltrue.config.schema import ORIGINS
from stilltrue.note import Note, split_list

MARKER = re.compile(r"([ \t]*)[-*+][ \t\xa0]+(?=\S)")
_PAIR = re.compile(r"\s*([A-Za-z][\w .-]*):(?!//)(.*)", re.S)
_VERIFY = re.compile(r"[ \t]+[-*+][ \t]+verify:[ \t]*(.*)", re.I)
ID = re.compile(r"[A-Za-z0-9][\w-]{0,63}", re.A)
_DATE = re.compile(r"\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])", re.A)
_UNPRINTABLE = r"\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff"
_NEEDS_ENCODING = re.compile(rf"[{_UNPRINTABLE}]|\A\s|\s\Z")
_TEXT_SPECIALS = re.compile(rf"[%{_UNPRINTABLE}]|\A\s|[\s\]]\Z")
_VALUE_SPECIALS = re.compile(rf"%(?=[0-9A-Fa-f]{{2}})|[;\[\]{_UNPRINTABLE}]|\A\s|\s\Z")

Pairs = list[tuple[str, str]]


def parse(lines: Sequence[str], workspace: str | None = None, file: str = "", line: int = 0) -> Note:
    """The note in a bullet's lines. Its id is empty if the bullet states none."""
    body, specs = _split_checks(lines)
    text, pairs = _first_paragraph(body)
    fields: dict[str, str] = {}
    tags, sources, extra = [], [], []
    cues: dict[str, list[str]] = {"paths": [], "when": []}
    for key, value in pairs:
        name = key.lower()
        if name == "source" and value:
            sources.append(_decoded(value))
        elif name == "tags":
            tags += [_decoded(tag.strip()) for tag in value.split(",") if tag.strip()]
        elif name in cues:
            cues[name] += map(_decoded, split_list(value))
        elif name not in fields and _is_ours(name, value.lower()):
            fields[name] = value.lower()
        else:
            extra.append((key, value))
    return Note(
        id=fields.get("id", ""),
        text=(_decoded(text) if "encoding" in fields else text) + _nested_text(body),
        origin=fields.get("origin", "external"),
        tags=tuple(dict.fromkeys(tags)),
        paths=tuple(dict.fromkeys(cues["paths"])),
        when=tuple(dict.fromkeys(cues["when"])),
        workspace=workspace,
        pinned=fields.get("pinned") in ("true", "yes"),
        added=fields.get("added", ""),
        updated=fields.get("updated", ""),
        sources=tuple(dict.fromkeys(sources)),
        specs=tuple(specs),
        extra=tuple(extra),
        file=file,
        line=line,
    )


def render(note: Note, earlier: Sequence[str] = ()) -> list[str]:
    """A note's lines. If `earlier` lines hold the same text, their marker and sub-bullets are kept."""
    marker, text, nested = "- ", note.text, []
    found = MARKER.match(earlier[0]) if earlier else None
    if found:
        marker = found[0]
        body, _ = _split_checks(earlier)
        tail = _nested_text(body)
        if tail and text.endswith(tail) and text != tail:
            text, nested = text[: -len(tail)], body[_paragraph_end(body) :]
    pairs = [("id", note.id), ("added", note.added), ("updated", note.updated), ("origin", note.origin)]
    pairs += [("source", encode_value(source)) for source in note.sources]
    pairs.append(("tags", ", ".join(encode_value(tag).replace(",", "%2C") for tag in note.tags)))
    pairs += [("paths", _joined(note.paths)), ("when", _joined(note.when))]
    pairs.append(("pinned", "true" if note.pinned else ""))
    if _NEEDS_ENCODING.search(text) or _split_metadata(text)[1]:
        text = _TEXT_SPECIALS.sub(_percent, text)
        pairs.append(("encoding", "percent"))
    metadata = "; ".join(
        f"{key}: {value}" for key, value in [*(pair for pair in pairs if pair[1]), *note.extra]
    )
    indent = " " * len(marker.expandtabs(4))
    return [f"{marker}{text} [{metadata}]", *nested, *(f"{indent}- verify: {spec}" for spec in note.specs)]


def encode_value(value: str) -> str:
    return _VALUE_SPECIALS.sub(_percent, value)


def _joined(values: Sequence[str]) -> str:
    """Commas and braces stay readable wherever the list reads back the same."""
    written = [encode_value(value) for value in values]
    if split_list(", ".join(written)) != written:
        written = [value.replace(",", "%2C").replace("{", "%7B") for value in written]
    return ", ".join(written)


def _decoded(value: str) -> str:
    if "%" not in value:
        return value  # Nearly always, and importing urllib would slow every write.
    from urllib.parse import unquote

    return unquote(value)


def _percent(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode())


def _is_ours(name: str, value: str) -> bool:
    """A known key with a value that we cannot use is kept as an unknown one."""
    if name == "id":
        return bool(ID.fullmatch(value))
    if name in ("added", "updated"):
        return bool(_DATE.fullmatch(value))
    allowed = {"origin": ORIGINS, "pinned": ("true", "yes", "false", "no"), "encoding": ("percent",)}
    return value in allowed.get(name, ())


def _split_checks(lines: Sequence[str]) -> tuple[list[str], list[str]]:
    body, specs = [lines[0]], []
    for line in lines[1:]:
        found = _VERIFY.match(line)
        if found:
            specs.append(found[1].strip())
        else:
            body.append(line)
    return body, specs


def _paragraph_end(body: Sequence[str]) -> int:
    """Where the bullet's own, perhaps wrapped, line ends and what is nested under it begins."""
    for number in range(1, len(body)):
        line = body[number].strip()
        if not line or MARKER.match(line) or line.startswith(("```", "~~~")) or re.match(r"\d+[.)]\s", line):
            return number
    return len(body)


def _first_paragraph(body: Sequence[str]) -> tuple[str, Pairs]:
    text, pairs = _split_metadata(body[0].lstrip()[1:].strip())
    for line in body[1 : _paragraph_end(body)]:
        text, more = _split_metadata(f"{text} {line.strip()}")
        pairs += more
    return text, pairs


def _nested_text(body: Sequence[str]) -> str:
    lines = [line.expandtabs(4).rstrip() for line in body[_paragraph_end(body) :] if line.strip()]
    indent = min((len(line) - len(line.lstrip()) for line in lines), default=0)
    return "".join("\n" + _split_metadata(line[indent:])[0] for line in lines)


def _split_metadata(line: str) -> tuple[str, Pairs]:
    """A line without the `[key: value]` blocks at its end, and their pairs."""
    blocks: list[Pairs] = []
    end = len(line)
    while line.endswith("]", 0, end):
        start = line.rfind("[", 0, end)
        inner = line[start + 1 : end - 1]
        if start < 1 or "]" in inner or not (line[start - 1].isspace() or line[start - 1] == "]"):
            break
        parts = [_PAIR.fullmatch(part) for part in inner.split(";") if part.strip()]
        if not parts or not all(parts):
            break
        blocks.append([(part[1].strip(), part[2].strip()) for part in parts if part])
        end = start
        while end and line[end - 1].isspace():
            end -= 1
    return line[:end], [pair for block in reversed(blocks) for pair in block]
