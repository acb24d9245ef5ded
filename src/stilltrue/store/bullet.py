"""One note as a markdown bullet: `- TEXT [key: value; ...]`, with its checks and sub-bullets nested below."""

import re
from collections.abc import Sequence

from stilltrue.base import fences
from stilltrue.config.schema import ORIGINS
from stilltrue.note import Note, split_list

MARKER = re.compile(r"([ \t]*)[-*+][ \t\xa0]+(?=\S)")
# A bullet, or an item of a numbered list.
ITEM = re.compile(r"([ \t]*)(?:[-*+]|(\d{1,9})[.)])[ \t\xa0]+(?=\S)")
_PAIR = re.compile(r"\s*([A-Za-z][\w .-]*):(?!//)(.*)", re.S)
VERIFY = re.compile(r"[ \t]+[-*+][ \t]+verify:[ \t]*(.*)", re.I)
ID = re.compile(r"[A-Za-z0-9][\w-]{0,63}", re.A)
_DATE = re.compile(r"\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])", re.A)
_UNPRINTABLE = r"\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff"
_HAS_UNPRINTABLE = re.compile(f"[{_UNPRINTABLE}]")
_TEXT_SPECIALS = rf"[%{_UNPRINTABLE}]|\A\s|[\s\]]\Z"
_VALUE_SPECIALS = rf"%(?=[0-9A-Fa-f]{{2}})|[;\[\]{_UNPRINTABLE}]|\A\s|\s\Z"
# What markdown formatters rewrite, and the stretches that they leave alone: simple code spans and bold words.
_MARKUP = r"[*`\\]|(?<![^\W_])_|_(?![^\W_])|(?<= ) |&(?=#?\w+;)"
_TEXT_MARKUP = re.compile(
    rf"(?![A-Za-z])(?:(?P<stable>(?<!`)`[^`\s][^`]*`(?!`)|\*\*[^\W_](?:[^*_`\\]|`[^`*]+`)*(?<!\s)\*\*)"
    rf"|{_MARKUP}|\A[-+#>](?=#* )|\A\[(?=.*\]:))"
)
_VALUE_MARKUP = re.compile(_MARKUP)
# mdformat escapes brackets wherever it cannot rule out a link.
_ESCAPED_METADATA = re.compile(r"\\\[id: [^\[]*\\\]\Z")
_ESCAPED_BRACKET = r"(`[^`]*`)|\\([\[\]])"
# A person adds words at the end of the line, behind the metadata that we wrote.
_TYPED_AFTER = r"(.*? \[id: [\w-]+; (?:added|origin): [^\[\]]*\])(.+)"
# One character in UTF-8.
_ESCAPES = re.compile(r"%[0-7][0-9a-f]|%[c-f][0-9a-f](?:%[89ab][0-9a-f])+", re.I)
_CODE_SPAN = re.compile(r"(`+) ?(.*?) ?\1")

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
            cues[name] += read_cues(value)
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
    found = ITEM.match(earlier[0]) if earlier else None
    is_as_written = False
    if found:
        marker = found[0]
        body, _ = _split_checks(earlier)
        tail = _nested_text(body)
        if tail and text.endswith(tail) and text != tail:
            text, nested = text[: -len(tail)], body[_paragraph_end(body) :]
        is_as_written = _first_paragraph(body)[0] == text
    pairs = [("id", note.id), ("added", note.added), ("updated", note.updated), ("origin", note.origin)]
    pairs += [("source", encode_value(source)) for source in note.sources]
    pairs.append(("tags", ", ".join(encode_value(tag).replace(",", "%2C") for tag in note.tags)))
    pairs += [("paths", _joined(note.paths)), ("when", _joined(note.when))]
    pairs.append(("pinned", "true" if note.pinned else ""))
    # Markup that a person wrote in the file is meant as markup, and stays.
    is_fragile = not is_as_written and any(not found["stable"] for found in _TEXT_MARKUP.finditer(text))
    if is_fragile or _HAS_UNPRINTABLE.search(text) or text != text.strip() or _split_metadata(text)[1]:
        text = encode_text(text)
        pairs.append(("encoding", "percent"))
    stated = [(key, value) for key, value in pairs if value]
    metadata = "; ".join(f"{key}: {value}" for key, value in (*stated, *note.extra))
    indent = " " * len(marker.expandtabs(4))
    return [
        f"{marker}{text} [{metadata}]",
        *nested,
        *(f"{indent}- verify: {_as_code(spec)}" for spec in note.specs),
    ]


def read_cues(value: str) -> list[str]:
    return [_decoded(each) for each in split_list(value.strip("`"))]


def encode_text(text: str) -> str:
    return _TEXT_MARKUP.sub(_unless_stable, re.sub(_TEXT_SPECIALS, _percent, text))


def encode_value(value: str) -> str:
    return _VALUE_MARKUP.sub(_percent, re.sub(_VALUE_SPECIALS, _percent, value))


def ends_in_metadata(line: str) -> bool:
    return bool(VERIFY.match(line) or _split_metadata(line.rstrip())[1])


def _as_code(spec: str) -> str:
    """In a code span, if it has signs that a formatter would take for markup."""
    if not _VALUE_MARKUP.search(spec) or _CODE_SPAN.fullmatch(spec):
        return spec
    ticks = "`" * (max(map(len, re.findall("`+", spec)), default=0) + 1)
    return f"{ticks} {spec} {ticks}" if "`" in spec else f"`{spec}`"


def _without_code_span(written: str) -> str:
    span = _CODE_SPAN.fullmatch(written)
    return span[2] if span else written


def _unless_stable(match: re.Match[str]) -> str:
    return match["stable"] or _percent(match)


def _joined(values: Sequence[str]) -> str:
    """Commas and braces stay readable wherever the list reads back the same, and so do a glob's stars."""
    if not values:
        return ""
    written = [re.sub(_VALUE_SPECIALS, _percent, value).replace("`", "%60") for value in values]
    if split_list(", ".join(written)) != written:
        written = [value.replace(",", "%2C").replace("{", "%7B") for value in written]
    return _as_code(", ".join(written))


def _decoded(value: str) -> str:
    return _ESCAPES.sub(_unescaped, value) if "%" in value else value


def _unescaped(match: re.Match[str]) -> str:
    """What spells no character was typed by hand, as `%DATE%` is."""
    text = bytes.fromhex(match[0].replace("%", "")).decode(errors="ignore")
    return text if len(text.encode()) * 3 == len(match[0]) else match[0]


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
    body, specs, indent = [lines[0]], [], ""
    for line in lines[1:]:
        if found := VERIFY.match(line):
            specs.append(found[1].strip())
            indent = line[: len(line) - len(line.lstrip())] + "  "
        elif indent and line.startswith(indent) and line.strip() and not ITEM.match(line):
            specs[-1] = f"{specs[-1]} {line.strip()}".strip()  # A formatter has wrapped it.
        else:
            body.append(line)
            indent = ""
    return body, [*map(_without_code_span, specs)]


def _paragraph_end(body: Sequence[str]) -> int:
    """Where the bullet's own, perhaps wrapped, line ends and what is nested under it begins."""
    for number in range(1, len(body)):
        line = body[number].strip()
        if not line or ITEM.match(line) or fences.opener(line):
            return number
    return len(body)


def _first_paragraph(body: Sequence[str]) -> tuple[str, Pairs]:
    text, pairs = _split_metadata(ITEM.sub("", body[0], 1).strip())
    for line in body[1 : _paragraph_end(body)]:
        text, more = _split_metadata(f"{text} {line.strip()}")
        pairs += more
    may_be_stamped = "[id: " in text and not any(key.lower() == "id" for key, _ in pairs)
    if may_be_stamped and (found := re.fullmatch(_TYPED_AFTER, text)):
        before, stamp = _split_metadata(found[1])
        return (before + found[2], stamp + pairs) if stamp else (text, pairs)
    return text, pairs


def _nested_text(body: Sequence[str]) -> str:
    if len(body) == 1:
        return ""
    lines = [line.expandtabs(4).rstrip() for line in body[_paragraph_end(body) :] if line.strip()]
    indent = min((len(line) - len(line.lstrip()) for line in lines), default=0)
    return "".join("\n" + _split_metadata(line[indent:])[0] for line in lines)


def _split_metadata(line: str) -> tuple[str, Pairs]:
    """A line without the `[key: value]` blocks at its end, and their pairs."""
    blocks: list[Pairs] = []
    if _ESCAPED_METADATA.search(line):
        line = re.sub(_ESCAPED_BRACKET, r"\1\2", line)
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
