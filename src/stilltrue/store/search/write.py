"""Writes the search tables inside the index, in the index's own transaction."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from sqlite3 import Connection

from stilltrue.checks.spec import compile_check
from stilltrue.store import search
from stilltrue.store.index_read import Row
from stilltrue.store.layout import own_heading
from stilltrue.text.fold import kind_of
from stilltrue.text.terms import may_inflect, path_terms, paths_in, terms, words

# How often each term and concept occurs in a note, and its length in terms.
_Counts = tuple[dict[str, float], int]


def compile_labels() -> dict[str, str]:
    """For each term or pair of terms: its classes, `@concept`s it means and `~concept`s it suggests."""
    labels: dict[str, dict[str, None]] = {}
    for label, phrases in listings():
        for phrase in phrases:
            key = " ".join(terms(words(part)[0])[0] for part in phrase.split("-"))
            labels.setdefault(key, {})[label] = None
    return {key: " ".join(names) for key, names in labels.items()}


def listings() -> Iterator[tuple[str, list[str]]]:
    for names, listed in _lines("words.txt"):
        for name in names.split():
            yield name, listed.split()
    for name, listed in _lines("concepts.txt"):
        meaning, _, suggesting = listed.partition("|")
        yield "@" + name, meaning.split()
        yield "~" + name, suggesting.split()


def _lines(name: str) -> Iterator[tuple[str, str]]:
    with open(os.path.join(os.path.dirname(__file__), "data", name), encoding="utf-8") as stream:
        for line in stream:
            label, colon, listed = line.partition(":")
            if colon and not line.startswith("#"):
                yield label, listed


SCHEMA = """
CREATE TABLE search_words(key TEXT PRIMARY KEY, labels TEXT) WITHOUT ROWID;
CREATE TABLE search_sizes(scope TEXT PRIMARY KEY, notes INTEGER) WITHOUT ROWID;
CREATE TABLE search_terms(token INTEGER PRIMARY KEY, term TEXT, scope TEXT, notes INTEGER, UNIQUE(term, scope));
CREATE VIRTUAL TABLE search USING fts5(tokens, content='', detail=none, columnsize=0, tokenize=ascii);
CREATE TABLE search_notes(num INTEGER PRIMARY KEY, id TEXT, specific TEXT, cues TEXT);
CREATE TABLE search_vectors(num INTEGER PRIMARY KEY, model TEXT, vector BLOB)
"""
_RECOUNT = "DO UPDATE SET notes = notes + excluded.notes"
# BM25's two constants. The average length is fixed, so that a note's strengths never need working out again.
_K1, _B, _AVERAGE_LENGTH = 1.4, 0.65, 13
_CONTEXT_COUNT = 0.6  # A word of the heading or of a checked path, against one of the text.
_CUES_CONCEPT_COUNT = 0.25  # Cues already say what else a note is about, and their concepts only blur that.


def update(db: Connection, gone: Sequence[Row], new: Sequence[Row]) -> None:
    """Follow a change to the notes table. FTS5 deletes a row by its tokens, so those of `gone` are worked out again."""
    if not (gone or new):
        return
    counter = _TermCounter(db)
    postings = _postings(db, [(row, counter.counts(row)) for row in gone], -1)
    db.executemany("INSERT INTO search(search, rowid, tokens) VALUES ('delete', ?, ?)", postings)
    for table in ("search_notes", "search_vectors"):
        db.executemany(f"DELETE FROM {table} WHERE num = ?", [(row.num,) for row in gone])
    if gone:
        db.execute("DELETE FROM search_terms WHERE notes <= 0")

    counted = [(row, counter.counts(row)) for row in new]
    db.executemany("INSERT INTO search(rowid, tokens) VALUES (?, ?)", _postings(db, counted, 1))
    summaries = []
    for row, (counts, _) in counted:
        specific = " ".join([term for term in counts if term not in counter.generic])
        summaries.append((row.num, row.id, specific, ",".join(filter(None, map(counter.cue, row.when)))))
    db.executemany("INSERT INTO search_notes VALUES (?, ?, ?, ?)", summaries)


def _postings(db: Connection, counted: Sequence[tuple[Row, _Counts]], sign: int) -> list[tuple[int, str]]:
    """The FTS5 rows of these notes. Their terms and scopes are counted in, or with a `sign` of -1 out."""
    by_scope: dict[str, dict[int, list[str]]] = defaultdict(dict)
    for row, counts in counted:
        by_scope[row.scope].update(_by_rowid(row, *counts))
    sizes = [(scope, sign * size) for scope, size in Counter(row.scope for row, _ in counted).items()]
    db.executemany(f"INSERT INTO search_sizes VALUES (?, ?) ON CONFLICT(scope) {_RECOUNT}", sizes)
    postings = []
    for scope, groups in by_scope.items():
        used = Counter(chain.from_iterable(groups.values()))
        changes = [(term, scope, sign * count) for term, count in used.items()]
        db.executemany(
            f"INSERT INTO search_terms VALUES (NULL, ?, ?, ?) ON CONFLICT(term, scope) {_RECOUNT}", changes
        )
        query = "SELECT token FROM search_terms WHERE term = ? AND scope = ?"
        tokens = {term: str(db.execute(query, (term, scope)).fetchone()[0]) for term in used}
        postings += [(rowid, " ".join(map(tokens.__getitem__, group))) for rowid, group in groups.items()]
    return sorted(postings)  # FTS5 starts a new segment whenever a rowid is lower than the one before.


def _by_rowid(row: Row, counts: dict[str, float], length: int) -> dict[int, list[str]]:
    """A note's terms, grouped by their strength in it. Its tags have none."""
    groups: dict[int, list[str]] = defaultdict(list)
    once = _packed(1, length) | row.num
    for term, count in counts.items():
        groups[once if count == 1 else _packed(count, length) | row.num].append(term)
    if row.tags:
        groups[row.num] = list({search.tag_term(tag) for tag in row.tags})
    return groups


class _TermCounter:
    """Counts the terms of notes. Each distinct word is worked out once for a whole batch."""

    def __init__(self, db: Connection) -> None:
        self.labels = cache(lambda key: search.labels(db, [key]).get(key, []))
        pairs = db.execute("SELECT key FROM search_words WHERE key GLOB '* *'")
        self.openers = {key.partition(" ")[0] for (key,) in pairs}
        self.generic: set[str] = set()
        self.signs: dict[str, int] = defaultdict(int)
        self.known: dict[str, tuple[str, str, list[str], int]] = {}

    def counts(self, row: Row) -> _Counts:
        counts: dict[str, float] = {}
        length = self._count(row.text, 1, counts)
        if row.tags:
            self._count(" ".join(row.tags), 1, counts)
        if row.when:
            cued: dict[str, float] = {}
            self._count(" , ".join(row.when), 1, cued)
            for term, count in cued.items():
                counts[term] = counts.get(term, 0) + count * (_CUES_CONCEPT_COUNT if term[0] == "@" else 1)
        checked = " ".join([word for spec in row.checks for word in _checked_words(spec)])
        heading = own_heading(row.heading, row.scope, row.file)
        if heading or checked:
            extra: dict[str, float] = {}
            self._count(f"{heading} {checked}", _CONTEXT_COUNT, extra)
            counts = dict.fromkeys(extra, _CONTEXT_COUNT) | counts
        for path in paths_in(f"{row.text} {checked}" if checked else row.text)[0]:
            counts.update(dict.fromkeys(path_terms(path, in_note=True), 1))
        if not self._is_english(row.text):
            counts |= {search.FOREIGN + term: count for term, count in counts.items() if may_inflect(term)}
        return counts, length

    def cue(self, text: str) -> str:
        """Its terms; empty if it is one word that any prompt may hold."""
        counts: dict[str, float] = {}
        self._count(text, 1, counts)
        found = [term for term in counts if term[0] != "@"]
        return "" if len(found) == 1 and found[0] in self.generic else " ".join(found)

    def _is_english(self, text: str) -> bool:
        """For a text that has been counted. One with no sign either way is not taken for English."""
        runs = [] if text.isascii() else text.split()
        accented = sum(run[0].isalpha() and not run.isascii() for run in runs)
        return sum(map(self.signs.__getitem__, words(text))) > accented

    def _count(self, text: str, step: float, counts: dict[str, float]) -> int:
        known, openers = self.known, self.openers
        length, before = 0, ""
        for word in words(text):
            first, last, found, size = known.get(word) or self._learn(word)
            if before in openers:
                found = found + self._concepts(f"{before} {first}")
            for term in found:
                counts[term] = counts.get(term, 0) + step
            length += size
            before = last
        return length

    def _learn(self, word: str) -> tuple[str, str, list[str], int]:
        parts = terms(word)
        found = []
        for term in parts:
            labels = self.labels(term)
            self.signs[word] += search.english_sign(word, labels)
            if "stop" not in labels:
                found.append(term)
                if "generic" in labels or (not term.isascii() and kind_of(term) == "generic"):
                    self.generic.add(term)
        concepts = [concept for term in found for concept in self._concepts(term)]
        self.known[word] = entry = (parts[0], parts[-1], found + concepts, len(found))
        return entry

    def _concepts(self, key: str) -> list[str]:
        return [label for label in self.labels(key) if label[0] == "@"]


@cache
def _packed(count: float, length: int) -> int:
    damping = _K1 * (1 - _B + _B * length / _AVERAGE_LENGTH)
    strength = round(search.UNIT * count * (_K1 + 1) / (count + damping))
    return min(max(strength, search.UNIT // 3), search.STRONGEST) << search.NUM_BITS


def _checked_words(spec: str) -> list[str]:
    """The path and the symbol that a check is about."""
    check = compile_check(spec)
    symbol = check.subject if check.kind in ("name", "codegraph") else ""
    return [word for word in (check.path, symbol) if word]
