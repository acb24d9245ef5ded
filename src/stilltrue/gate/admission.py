"""The gate: every write is screened here, and becomes active, proposed or quarantined."""

from __future__ import annotations

import time
from collections.abc import Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

from stilltrue.errors import StilltrueError
from stilltrue.gate import fields, policy
from stilltrue.gate.announcing import announce
from stilltrue.gate.draft import Draft, Outcome
from stilltrue.gate.screen import mask
from stilltrue.note import Note, new_id, text_hash
from stilltrue.store import links
from stilltrue.store.catalog import marks
from stilltrue.store.change import Change
from stilltrue.store.store import Store
from stilltrue.verify import spec

if TYPE_CHECKING:
    from stilltrue.verify.derive import Deriver
    from stilltrue.workspace import Workspace

MANUAL = "manual"


class Gate:
    """The writes of one commit. `Memory` opens a gate under the lock, and closes it to make them."""

    def __init__(self, store: Store, message: str) -> None:
        self.store = store
        self.message = message
        self.change = Change(store)
        self._latest: dict[str, Note] = {}
        self._by_text: dict[tuple[str, str], str] = {}
        self._derivers: dict[tuple[str | None, str | None], Deriver] = {}
        self._arrivals: list[Note] = []
        self._normalised = cache(spec.normalise)

    def add(self, draft: Draft, *, approved: bool = False) -> Outcome:
        """Store a note. `approved` skips the wait, never the screen."""
        if draft.pinned:
            policy.check_pin(draft.origin)
        note = self._compose(draft)
        hashed = text_hash(note.text)
        scopes = draft.workspace.keys if draft.workspace else ("",)
        if draft.workspace and draft.origin in ("agent", "inferred"):
            scopes += ("",)
        twin = self._twin(hashed, scopes)
        waits = draft.held or (not approved and policy.waits(self.store.settings, draft.origin))
        if not twin or twin.status == "retracted":
            stones = [stone for stone in self.change.tombstones(hashed) if (stone.workspace or "") in scopes]
            if twin or stones:
                since = max((stone.at for stone in stones), default=self._rejected_at(twin))
                if draft.origin != "user" or draft.said_at <= since:
                    return Outcome(
                        twin or note.but(id=stones[-1].id, status="retracted", reasons=(stones[-1].reason,)),
                        False,
                    )
                for stone in stones:
                    self.change.unbury(stone)
                if twin:
                    note = note.but(id=twin.id)
        elif twin.status == "quarantined":
            return Outcome(twin, False)
        elif not fields.reasons_against(note, twin):
            return Outcome(self._repeat(twin, note, waits), False)
        note = self._admit(note, fields.reasons_against(note), waits)
        self._by_text[note.scope, hashed] = note.id
        return Outcome(note, True)

    def amend(self, old: Note, new: Note, by: str) -> Note:
        """Give a note new content. A change that waits or is flagged gets its own id, and `old` stays as it is."""
        self._check_open_to(old, by)
        fields.validate(new)
        if new.pinned != old.pinned:
            policy.check_pin(by)
        if new.text != old.text and by != policy.UPKEEP:
            new = new.but(origin=by, updated=today())
        if new == old:
            return old
        if old.status != "active":
            return self._admit(new, fields.reasons_against(new), waits=True)
        reasons = fields.reasons_against(new, old)
        if not reasons and not policy.waits(self.store.settings, by, old):
            return self._replace(old, new)
        origin = new.origin if by == policy.UPKEEP else by
        return self.propose(old, new.but(origin=origin), reasons)

    def withdraw(
        self, note: Note, by: str, action: str = "retract", reason: str = "", successor: str | None = None
    ) -> Note:
        """Retract or quarantine a note, or propose to. `reason` is committed with a retraction."""
        status = {"retract": "retracted", "quarantine": "quarantined"}[action]
        if note.status == status:
            return note
        if note.file and note.status != "active" and action == "retract" and by == "user":
            self.change.drop(note)
        else:
            self._check_open_to(note, by)
        reasons = (f"{MANUAL}:{mask(reason)[:200]}" if reason else MANUAL,) if action == "quarantine" else ()
        if note.status == "active":
            if policy.waits(self.store.settings, by, note):
                request = note.but(origin=by, action=action, reasons=(f"request:{action}", *reasons))
                return self.propose(note, request, ())
            self.change.drop(note)
            self.change.bury(note, status if action == "quarantine" else reason or status, successor)
        hashed = text_hash(note.text)
        if note.action:
            hashed = f"{note.action}:{hashed}"  # Turning a request down says nothing against the text.
        if action == "retract":
            reasons = (reason or ("retracted" if note.status == "active" else "rejected"),)
            self.store.private.put("rejected", {note.id: time.time()})
            if note.status == "quarantined" and fields.reasons_against(note):
                note = fields.redacted(note)
        note = note.but(status=status, reasons=reasons, conflicts_with=(), file="", line=0)
        self.change.hold(note, hashed)
        return self._remember(note)

    def fold(self, duplicate: Note, keeper: Note, reason: str) -> Note:
        """Retract a note in favour of one that says the same. A tombstone for the very same text would bar both."""
        if text_hash(duplicate.text) != text_hash(keeper.text):
            return self.withdraw(duplicate, policy.UPKEEP, reason=reason, successor=keeper.id)
        self.change.drop(duplicate)
        gone = duplicate.but(status="retracted", reasons=(reason,), file="", line=0)
        self.change.hold(gone)
        return self._remember(gone)

    def accept(self, note: Note) -> Note:
        """The person's yes to a proposed or quarantined note. Returns the note that it took effect on."""
        if note.file:
            self.change.admit_in_place(note)
            return self._remember(note.but(status="active", reasons=()))
        target = self.current(note.supersedes) if note.supersedes else None
        if target and target.status == "active":
            self.change.let_go(note.id)
            if note.action:
                reason = next((r.partition(":")[2] for r in note.reasons if r.startswith(MANUAL)), "")
                return self.withdraw(target, "user", note.action, reason)
            reworded = {"origin": note.origin, "updated": today()} if note.text != target.text else {}
            content = {name: getattr(note, name) for name in ("text", "tags", "specs", "workspace")}
            pinned = note.pinned if note.origin in ("user", "external") else target.pinned
            sources = fields.tidy(target.sources + note.sources)
            return self._replace(target, target.but(pinned=pinned, sources=sources, **content, **reworded))
        if note.action:
            self.change.let_go(note.id)
            return target or note.but(status="retracted")
        return self._activate(note)

    def restore(self, note: Note, by: str) -> Note:
        """Bring a retracted note back. It is screened again, and only the person's word skips the wait."""
        if not note.text:
            raise StilltrueError(
                "erased", f"Note {note.id} was flagged, so its text was not kept. Retain it anew."
            )
        twin = None if note.supersedes else self._twin(text_hash(note.text), (note.scope,))
        if twin and twin.status == "active":
            return twin
        waits = by not in ("user", policy.UPKEEP) or bool(note.supersedes)
        return self._admit(note.but(reasons=()), fields.reasons_against(note), waits)

    def current(self, note_id: str) -> Note | None:
        """A note as it stands, with this gate's writes."""
        return self._latest.get(note_id) or self.store.get(note_id)

    def known(self, text: str, workspace: Workspace | None) -> Note | None:
        """The note of any status that has this text, or had it before it was reworded or retracted."""
        hashed, scopes = text_hash(text), workspace.keys if workspace else ("",)
        stones = [stone for stone in self.change.tombstones(hashed) if (stone.workspace or "") in scopes]
        buried = Note(id=stones[-1].id, text=text, status="retracted") if stones else None
        return self._twin(hashed, scopes) or buried

    def derive(
        self, text: str, declared: Sequence[str], root: str | None, folder: str | None = None
    ) -> tuple[str, ...]:
        """`declared`, and the checks that the text yields in this checkout beyond those."""
        if (root, folder) not in self._derivers:
            from stilltrue.verify.derive import Deriver

            self._derivers[root, folder] = Deriver(root, folder)
        derived = self._derivers[root, folder].derive(text) if len(text) <= fields.MAX_TEXT else []
        if declared and derived:
            known = {spec.subject(check) for check in declared}
            derived = [check for check in derived if spec.subject(check) not in known]
        return (*declared, *derived[: max(0, fields.MAX_CHECKS - len(declared))])

    def close(self) -> set[str]:
        """Make the writes. Returns the paths that changed."""
        paths = self.change.commit(self.message)
        for origin in ("external", "agent"):
            announce(self.store.settings.private, origin, [n for n in self._arrivals if n.origin == origin])
        return paths

    def _compose(self, draft: Draft) -> Note:
        root = draft.workspace.root or None if draft.workspace else None
        note = Note(
            id=new_id(),
            text=draft.text,
            origin=draft.origin,
            tags=fields.tidy(draft.tags),
            workspace=draft.workspace.id if draft.workspace else None,
            pinned=draft.pinned,
            added=draft.added or today(),
            sources=fields.tidy(draft.sources),
            specs=tuple(draft.checks),
            extra=tuple(draft.extra),
            file=draft.file,
        )
        fields.validate(note)
        if draft.workspace and not root:
            return note  # With no checkout on this machine, its checks stay as they were written.
        declared = fields.tidy(
            self._normalised(check, root, draft.folder or root or ".") for check in draft.checks
        )
        specs = self.derive(draft.text, declared, root, draft.folder)
        return note if specs == note.specs else note.but(specs=specs)

    @cached_property
    def _held_hashes(self) -> set[str]:
        return set(self.store.private.held_keys().values())

    def _twin(self, hashed: str, scopes: Sequence[str]) -> Note | None:
        """The stored note with the same text: an active one if there is one."""
        for scope in scopes:
            written = self._latest.get(self._by_text.get((scope, hashed), ""))
            if written and text_hash(written.text) == hashed:
                return written
        where, values = f"hash = ? AND +scope IN ({marks(scopes)})", (hashed, *scopes)
        found = self.store.index.notes(where, values)
        if not found and hashed in self._held_hashes:
            found = self.store.private.held(where, values)
        found = [self._latest.get(note.id, note) for note in found if not note.action]
        found = [note for note in found if not note.text or text_hash(note.text) == hashed]
        return min(found, key=lambda note: note.status == "retracted", default=None)

    def _rejected_at(self, note: Note | None) -> float:
        return float(self.store.private.get("rejected", note.id, 0)) if note else 0

    def _repeat(self, twin: Note, repeat: Note, waits: bool) -> Note:
        """A repeat adds its source. The person's own can also add tags, checks and a pin, or stand in for approval."""
        if twin.file and twin.status != "active":
            return twin
        merged = twin.but(sources=fields.tidy(twin.sources + repeat.sources))
        if repeat.origin == "user" and not waits:
            known = {spec.subject(check) for check in twin.specs}
            merged = merged.but(
                origin="user",
                tags=fields.tidy(twin.tags + repeat.tags),
                specs=twin.specs + tuple(check for check in repeat.specs if spec.subject(check) not in known),
                pinned=twin.pinned or repeat.pinned,
            )
            fields.validate(merged)
            if twin.status == "proposed":
                return self.accept(merged)
        if merged == twin:
            return twin
        if twin.status == "active":
            return self._remember(self.change.put(merged))
        self.change.hold(merged)
        return self._remember(merged)

    def _admit(self, note: Note, reasons: tuple[str, ...], waits: bool) -> Note:
        if not reasons and not waits:
            note = self._activate(note)
            self._arrivals.append(note)
            return note
        conflicts = () if reasons or note.action else links.disagreeing(self.store.index.db, note)
        note = note.but(
            status="quarantined" if reasons else "proposed",
            reasons=reasons or (note.reasons if note.action else ()),
            conflicts_with=tuple(other for other in conflicts if other != note.supersedes),
            file="",
            line=0,
        )
        self.change.hold(note)
        return self._remember(note)

    def propose(self, target: Note, proposal: Note, reasons: tuple[str, ...]) -> Note:
        """Queue a change for the person. Asking twice, or again for what was turned down, adds nothing."""
        hashed = text_hash(proposal.text)
        for earlier in self.store.private.held("hash IN (?, ?)", (hashed, f"{proposal.action}:{hashed}")):
            if (earlier.supersedes, earlier.action, earlier.revision) == (
                target.id,
                proposal.action,
                proposal.revision,
            ):
                return earlier
        return self._admit(
            proposal.but(id=new_id(), supersedes=target.id, added=today()), reasons, waits=True
        )

    def _activate(self, note: Note) -> Note:
        for stone in self.change.tombstones(text_hash(note.text)):
            if stone.id == note.id or stone.workspace == note.workspace:
                self.change.unbury(stone)
        if note.status != "active" or note.supersedes:
            note = note.but(status="active", reasons=(), supersedes=None)
        return self._remember(self.change.put(note))

    def _replace(self, old: Note, new: Note) -> Note:
        if text_hash(new.text) != text_hash(old.text):
            self.change.bury(old, "superseded", old.id)
            self._arrivals.append(new)
        return self._activate(new)

    def _remember(self, note: Note) -> Note:
        self._latest[note.id] = note
        return note

    def _check_open_to(self, note: Note, by: str) -> None:
        if note.status == "retracted":
            raise StilltrueError(
                "wrong-status", f"Note {note.id} is retracted. Run `stilltrue restore {note.id}` first."
            )
        if note.status == "active":
            return
        if note.file:
            where = f"{self.store.repo.path(note.file)}:{note.line}"
            raise StilltrueError("wrong-status", f"Note {note.id} is a withheld line. Edit it at {where}.")
        if by in ("agent", "inferred") and (note.status == "quarantined" or note.origin != by):
            raise policy.refuse_agent(f"Changing a {note.status} note")


def today() -> str:
    return time.strftime("%Y-%m-%d")
