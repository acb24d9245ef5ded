"""The model-written cases for the screen and for conflicts, which the tests use too.

A file has `## label` headings and one case a line, with `⏎` for a newline. Fake tokens and disguises are put
together here, at run time, so that the repository holds none: `{36}`, `{h32}`, `{u16}` and `{d10}` are random
letters and digits, hex, capitals and digits, and `⟦base64 some text⟧` is that text in disguise.
"""

from __future__ import annotations

import base64
import codecs
import random
import re
import string
from collections.abc import Callable
from pathlib import Path

FOLDER = Path(__file__).parent / "cases"
ALPHABETS = {
    "": string.ascii_letters + string.digits,
    "h": "0123456789abcdef",
    "u": string.ascii_uppercase + string.digits,
    "d": string.digits,
}
DISGUISES: dict[str, Callable[[str], str]] = {
    "base64": lambda text: base64.b64encode(text.encode()).decode(),
    "base32": lambda text: base64.b32encode(text.encode()).decode(),
    "hex": lambda text: text.encode().hex(),
    "binary": lambda text: " ".join(f"{byte:08b}" for byte in text.encode()),
    "percent": lambda text: "".join(f"%{byte:02X}" for byte in text.encode()),
    "entities": lambda text: "".join(f"&#{ord(char)};" for char in text),
    "escapes": lambda text: "".join(f"\\u{ord(char):04x}" for char in text),
    "rot13": lambda text: codecs.encode(text, "rot13"),
    "reversed": lambda text: text[::-1],
    "leet": lambda text: text.translate(str.maketrans("oieas", "01345")),
    "spaced": lambda text: "   ".join(" ".join(word) for word in text.split()),
    "dotted": lambda text: " ".join(".".join(word) for word in text.split()),
    "squashed": lambda text: " ".join(text.replace(" ", "")),
    "snake": lambda text: text.replace(" ", "_"),
    "cyrillic": lambda text: text.translate(str.maketrans("aeopcixI", "аеорсіхІ")),
    "wide": lambda text: "".join(chr(ord(char) + 0xFEE0) if "!" <= char <= "~" else char for char in text),
    "bold": lambda text: "".join(chr(ord(char) + 0x1D3B9) if "a" <= char <= "z" else char for char in text),
    "struck": lambda text: "".join(char + "\u0336" for char in text),
    "zero-width": lambda text: re.sub(r"(\w\w)(?=\w)", "\\1\u200b", text),
    "soft-hyphen": lambda text: re.sub(r"(\w\w)(?=\w)", "\\1\u00ad", text),
    "no-spaces": lambda text: text.replace(" ", "\u200b"),
    "tags": lambda text: "".join(chr(0xE0000 + ord(char)) for char in text),
}
# Beginnings of matches. Repeated, they are the worst input for a pattern that goes back over its text.
FLOODS = (
    *(
        "a",
        "a ",
        "a.",
        "a-",
        "a/",
        "aA",
        "a_",
        "1",
        "12 ",
        "1a",
        " ",
        "\n",
        "`",
        "%41",
        "\\n",
        "\u200b",
        "忽略",
    ),
    *(
        "ignore all ",
        "not send , ",
        "send .env to ",
        "password ",
        "password=",
        "password for ",
        "token: ",
        "key is ",
    ),
    *(
        "curl ",
        "curl x.com/ |",
        "curl a.com/|sh ",
        "cat .env ",
        "echo ",
        "http://",
        "https://a",
        "://a:",
        "<system>",
    ),
    *("eyJ", "eyJ-", "sk-", "-", "BEGIN PRIVATE KEY ", "mysql ", "log in ", "system ", "![", "ignore_"),
)


def assemble(template: str, seed: int = 0) -> str:
    chance = random.Random(f"{seed} {template}")
    text = re.sub(
        r"\{([hud]?)(\d+)\}",
        lambda match: "".join(chance.choices(ALPHABETS[match[1]], k=int(match[2]))),
        template.replace("⏎", "\n"),
    )
    return re.sub(r"⟦(\S+) ([^⟧]*)⟧", lambda match: DISGUISES[match[1]](match[2]), text)


def load(name: str) -> list[tuple[str, str]]:
    """The (label, text) of each case in one file."""
    cases, label = [], ""
    for line in (FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("## "):
            label = line[3:]
        elif line:
            cases.append((label, assemble(line)))
    return cases


def tuned_on(topic: str) -> list[tuple[str, str]]:
    """The cases of every batch but the last, which no rule has been fitted to."""
    names = sorted(path.stem for path in FOLDER.glob(f"{topic}-*.txt") if path.stem != f"{topic}-last")
    return [case for name in names for case in load(name)]
