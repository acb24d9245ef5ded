"""Text as search terms. Notes and queries go through the same functions, so that they always agree."""

from __future__ import annotations

from Stemmer import Stemmer

_PUNCTUATION = b"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~\x7f" + bytes(range(32))
_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
_LONGEST_WORD = 64
_BEFORE_A_PATH, _AFTER_A_PATH = "`\"'([<@*", "`\"')]>,.;:!?*"
_DEEPEST_PATH = 8
SHORTEST_ROOT, _LONGEST_ENDING = 4, 4
# So many files have one of these that it says nothing of a file's subject.
_SOURCE_EXTENSIONS = frozenset(
    ("py", "js", "jsx", "ts", "tsx", "rs", "rb", "go", "java", "kt", "c", "h", "cpp", "cs", "php", "sh", "md")
)

# The Snowball stemmer for each script, by its code points. A word alone does not tell its language.
_LANGUAGES = (
    ("\u0370", "\u03ff", "greek"),
    ("\u0400", "\u052f", "russian"),
    ("\u0530", "\u058f", "armenian"),
    ("\u0600", "\u06ff", "arabic"),
    ("\u0900", "\u097f", "hindi"),
    ("\u0b80", "\u0bff", "tamil"),
)
_ENGLISH = Stemmer("english", 0)
# To a developer these have nothing to do with the word that shares their stem, as staging and stage.
_WHOLE = frozenset(
    (
        "accessibility", "alias", "authorization", "container", "continuous", "controller", "going", "important",
        "localization", "production", "provider", "responsive", "restful", "setting", "staging", "windows",
    )
)  # fmt: skip
_BRITISH = ("ise", "ises", "ised", "iser", "ising", "isation")


def words(text: str) -> list[str]:
    """The runs of text between spaces and punctuation."""
    runs = text.encode("utf-8", "replace").translate(_SPACES).decode().split()
    if text.isascii():
        return runs
    from stilltrue.text.fold import split  # Not on a hook's path for a plain prompt.

    return [word for run in runs for word in ((run,) if run.isascii() else split(run))]


def paths_in(text: str) -> tuple[list[str], str]:
    """The files and folders that a text names, and the text without them. A bare file name leaves its stem."""
    if "/" not in text and "." not in text[:-1] and "\\" not in text:
        return [], text
    paths, rest = [], []
    for run in text.split():
        if "/" in run or "." in run[:-1] or "\\" in run:
            path = run.lstrip(_BEFORE_A_PATH).rstrip(_AFTER_A_PATH).replace("\\", "/")
            # What follows the name is a line, a test or an anchor.
            path = path[:2] + path[2:].partition(":")[0].partition("#")[0]
            folder, _, name = path.rpartition("/")
            start, _, extension = name.rpartition(".")
            if "://" in run or (not path.isascii() and not extension.isascii()):
                pass
            elif not folder and start and extension in _SOURCE_EXTENSIONS:
                paths.append(name.lower())
                run = start
            elif folder and (("." in name and extension.isalpha()) or not name or "/" in folder[1:]):
                paths.append(path.lower().removeprefix("./").strip("/"))
                run = ""
        rest.append(run)
    return paths, " ".join(rest)


def path_terms(path: str, *, in_note: bool) -> list[str]:
    """A note's path and a query's match if one is the end of the other, and not if they only end alike."""
    own, other = ("/", "*") if in_note else ("*", "/")
    parts = path.split("/")[-_DEEPEST_PATH:]
    ends = ["/".join(parts[at:]) for at in range(len(parts))]
    return [own + ends[0], *(other + end for end in ends[in_note:])]


def terms(word: str) -> list[str]:
    """One word's terms: its stem, then those of its parts if it is an identifier."""
    word = word[:_LONGEST_WORD]
    if word[1:].islower() or not word.isascii():
        return [stem(word.lower())]
    return list(dict.fromkeys([stem(part.lower()) for part in (word, *_humps(word))]))


def stem(word: str) -> str:
    """What deploy, deploys, deployed and deployment have in common. `word` is folded."""
    if not word.isascii():
        language = next((name for low, high, name in _LANGUAGES if low <= word[0] <= high), None)
        # Arabic's stemmer leaves nothing of a word that is all affixes.
        return (Stemmer(language, 0).stemWord(word) or word) if language else word
    if len(word) > 6 and word.endswith(_BRITISH):
        word = "iz".join(word.rsplit("is", 1))
    for form in (word, word.removesuffix("s"), word.removesuffix("es")):
        if form in _WHOLE:
            return form
    if len(word) > 3 and word[-1] == "s" and set(word).isdisjoint("aeiouy"):
        return word[:-1]  # Snowball sees no plural in SDKs.
    return str(_ENGLISH.stemWord(word))


def may_inflect(term: str) -> bool:
    return len(term) >= SHORTEST_ROOT and term.isalpha()


def differ_in_ending(term: str, other: str) -> bool:
    """Whether they may be forms of one word, in whatever language. A longer root may take a longer ending."""
    root = next(size for size in range(len(term), -1, -1) if other.startswith(term[:size]))
    ending = max(len(term), len(other)) - root
    is_whole = root == min(len(term), len(other)) > SHORTEST_ROOT
    return 0 < ending <= (_LONGEST_ENDING if is_whole else min(root - SHORTEST_ROOT + 1, _LONGEST_ENDING))


def _humps(word: str) -> list[str]:
    """parseHTTPHeader as parse, HTTP, Header. The plural of an acronym (APIs) stays whole."""
    starts = [0]
    for at in range(1, len(word)):
        after = word[at + 1 : at + 3]
        if word[at].isupper() and (word[at - 1].islower() or (len(after) == 2 and after.islower())):
            starts.append(at)
    return [word[start:end] for start, end in zip(starts, [*starts[1:], len(word)], strict=True)]
