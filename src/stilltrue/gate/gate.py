"""The gate: every write is screened here, and becomes active, proposed or quarantined."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Any

from stilltrue.base import lookahead
from stilltrue.base.days import today
from stilltrue.checks.derive.claims import claims
from stilltrue.config.workspace import Workspace
from stilltrue.errors import StilltrueError
from stilltrue.gate import policy, proposals
from stilltrue.gate.announcements import announce, announce_new
from stilltrue.gate.draft import Admission, Composer, Draft
from stilltrue.note import CUE_FIELDS, Note, new_id, text_hash
from stilltrue.screen import screen
from stilltrue.store import fields
from stilltrue.store.change import Changeset
from stilltrue.store.conflicts import disagreeing
from stilltrue.store.place_keys import places_in
from stilltrue.store.private import SHOWN
from stilltrue.store.records import REMOVED, Tombstone
from stilltrue.store.store import Store
from stilltrue.text import preferences
from stilltrue.text.conflicts import conflict_keys
from stilltrue.text.off_record import has_private, list_without_private, without_private

_SKEW = 300  # seconds by which two machines' clocks may differ


class Gate:
    """The writes of one commit. `Memory` opens a gate under the lock, and closes it to make them."""

    def __init__(self, store: Store, message: str) -> None:
        self.store = store
        self.message = message
        self._change = Changeset(store)
        self._composer = Composer(partial(store.lookahead.call, claims))
        self._arrivals: list[Note] = []
        self._taken_by_agents: list[Note] = []
        # What is written through these two is not admitted, so it is screened before it is served.
        self.document = self._change.document
        self.write_file = self._change.write
        self.tombstones = self._change.tombstones
        self.drop_private = self._change.drop_private
        self.touched = self._change.touched
        self.current = self._change.current
        self.lift = self._change.remove_tombstone
        self.derive = self._composer.derive
        self.rederive = self._composer.rederive
        self.prepare = self._composer.prepare

    def add(self, draft: Draft, *, approved: bool = False) -> Admission:
        """Store a note. `approved` skips the wait, never the screen."""
        if draft.pinned:
            policy.check_pin(draft.origin)
        note = self._composer.compose(draft._replace(**_public(draft, "checks")))
        is_machines = draft.origin in policy.MACHINES
        # Only the person decides which projects a text reaches.
        widens = is_machines and not draft.workspace
        if widens and (barred := self._withdrawn(note)):
            return Admission(barred, False)
        needs_approval = widens or policy.waits(self.store.settings, draft.origin)
        waits = draft.needs_review or (needs_approval and not approved)

        existing = next(iter(self._change.with_text(text_hash(note.text), _scopes_of(draft))), None)
        if not existing or existing.status == "retracted":
            return self._add_unless_barred(draft, note, existing, waits)
        if existing.status == "proposed" and existing.supersedes and not is_machines:
            # Saving a text does not approve a proposal to replace another note with it.
            return self._add_unless_barred(draft, note, None, waits)
        if existing.status == "quarantined":
            # What was flagged may have been a tag or a check that this write does without.
            if existing.file or fields.is_marked(existing) or fields.reasons_against(note):
                return Admission(existing, False)
        elif not fields.reasons_against(note, existing):
            return Admission(self._repeat(existing, note, waits), False)
        return self._add_screened(note, waits)

    def expect(self, texts: Sequence[str]) -> None:
        """Before many notes are added, so that another core reads them for the screen and the index."""
        texts = [text for text in texts if len(text) <= fields.MAX_TEXT]
        if len(texts) >= lookahead.FEWEST_TEXTS:
            # This process reads the first half for their claims meanwhile, and needs the screen next.
            last = texts[len(texts) // 2 :]
            self.store.lookahead.start({claims: last, screen: texts, places_in: texts, conflict_keys: texts})

    def amend(self, old: Note, new: Note, by: str, *, needs_review: bool = False) -> Note:
        """Give a note new content. A change that waits or is flagged gets its own id, and `old` stays as it is.

        With `needs_review`, it waits whatever its origin.
        """
        self._check_open_to(old, by)
        _refuse_request(old)
        new = new.but(**_public(new, "specs"))
        fields.validate(new)
        if new.pinned != old.pinned:
            policy.check_pin(by)
        if new.text != old.text and by != policy.UPKEEP:
            new = new.but(origin=by, updated=today())
        if new == old:
            return old
        reworded = text_hash(new.text) != text_hash(old.text)
        is_new_text = reworded or new.scope != old.scope
        if by in policy.MACHINES and is_new_text and (barred := self._withdrawn(new)):
            return barred
        if old.status != "active":
            if reworded and by == "user" and old.status == "proposed" and not old.supersedes:
                self._change.add_tombstone(old, "superseded", old.id)
            self.store.private.put(SHOWN, {old.id: new.revision if by == "user" else ""})
            marks = () if reworded else fields.marks(old)
            return self._admit(new, (*marks, *fields.reasons_against(new)), waits=True)
        reasons = fields.reasons_against(new, old)
        waits = policy.waits(self.store.settings, by, old) and not _only_adds_cues(old, new)
        # Only the person decides which projects a text reaches.
        widens = by in policy.MACHINES and (new.scope != old.scope or (reworded and not new.scope))
        if not (reasons or needs_review or waits or widens):
            return self._replace(old, new)
        origin = new.origin if by == policy.UPKEEP else by
        return self.propose(old, new.but(origin=origin), reasons)

    def set_cues(self, note: Note, when: Sequence[str], paths: Sequence[str]) -> Note:
        """Cues only say when an active note is given, so they need no review. Flagged ones are left out."""
        cued = note.but(when=fields.tidy(when), paths=fields.tidy(paths))
        is_refused = note.status != "active" or fields.excess(cued) or fields.reasons_against(cued, note)
        return note if is_refused or cued == note else self._change.put(cued)

    def rewrite(self, note: Note) -> Note:
        """Write an active note's bullet again, with other metadata but the same text."""
        if [row.text for row in self.store.index.rows([note.id])] != [note.text]:
            raise ValueError(f"note {note.id} is not active with this text, and must pass the screen")
        return self._change.put(note)

    @property
    def has_arrivals(self) -> bool:
        """Whether a text has become active."""
        return bool(self._arrivals)

    def withdraw(
        self, note: Note, by: str, action: str = "retract", reason: str = "", successor: str | None = None
    ) -> Note:
        """Retract or quarantine a note, or propose to. `reason` is committed with a retraction."""
        status = {"retract": "retracted", "quarantine": "quarantined"}[action]
        reason, hashed = without_private(reason), text_hash(note.text)
        if note.status == status:
            return note
        if note.file and note.status != "active" and action == "retract" and by == "user":
            self._change.drop(note)
        else:
            self._check_open_to(note, by)
        reasons: tuple[str, ...] = ()
        if action == "quarantine":
            _refuse_request(note)
            reasons = (fields.mark(reason),)
        if note.status == "active":
            if policy.waits(self.store.settings, by, note):
                request = note.but(origin=by, action=action, reasons=(f"request:{action}", *reasons))
                return self.propose(note, request, ())
            self._change.drop(note)
            recorded = reason if reason and action == "retract" else status
            self._change.add_tombstone(note, recorded, successor)
            if by in policy.MACHINES and action == "retract":
                self._taken_by_agents.append(note)
            # The requests and edits that leave its text as it is are moot now.
            for change in self._change.private_notes(hashed, f"retract:{hashed}", f"quarantine:{hashed}"):
                if change.supersedes == note.id:
                    self._change.drop_private(change.id)
        if note.action:
            hashed = f"{note.action}:{hashed}"  # Rejecting a request must not bar its target's text.
        if action == "retract":
            reasons = (reason or ("retracted" if note.status == "active" else "rejected"),)
            reasons += (fields.MANUAL,) * fields.is_marked(note)
            self.store.private.put("rejected", {note.id: time.time()})
            if note.status == "quarantined" and fields.reasons_against(note):
                note = fields.redacted(note)
        return self._change.keep_private(note.but(status=status, reasons=reasons, conflicts_with=()), hashed)

    def fold(self, duplicate: Note, keeper: Note, reason: str) -> Note:
        """Retract a note in favour of one that says the same. A tombstone for the very same text would bar both."""
        if text_hash(duplicate.text) != text_hash(keeper.text):
            return self.withdraw(duplicate, policy.UPKEEP, reason=reason, successor=keeper.id)
        self._change.drop(duplicate)
        return self._change.keep_private(duplicate.but(status="retracted", reasons=(reason,)))

    def accept(self, note: Note) -> Note:
        """The person's yes to a proposed or quarantined note. Returns the note that it took effect on."""
        if note.file:
            return self._change.admit_in_place(note)
        target = self.current(note.supersedes) if note.supersedes else None
        self._change.drop_private(note.id)
        if target and target.status == "active":
            if note.action:
                reason = next((mark.partition(":")[2] for mark in fields.marks(note)), "")
                return self.withdraw(target, "user", note.action, reason)
            return self._replace(target, proposals.applied(note, target))
        if note.supersedes:
            # Its target is gone. A new wording can stand alone, but the pin was given to the old one.
            if note.action or not proposals.changes(note, "text"):
                return target or note.but(status="retracted")
            note = note.but(pinned=note.pinned and note.origin not in policy.MACHINES)
        elif note.origin == "inferred" and self.pins_itself(note.text):
            note = note.but(pinned=True)
        existing = self._active_duplicate(note)
        return self._activate(proposals.enriched(existing, note) if existing else note)

    def quote(self, note: Note, sources: Sequence[str], *, confirmed: bool) -> Note:
        """Give an agent's proposal the turns that it quotes. If `confirmed`, it counts as the person's word."""
        note = note.but(sources=fields.tidy((*note.sources, *sources)))
        if confirmed:
            note = note.but(origin="quoted")
            if not policy.waits(self.store.settings, note.origin):
                return self.accept(note)
        return self._change.keep_private(note)

    def pins_itself(self, text: str) -> bool:
        """Whether a text is a standing preference, and every session has room to carry it."""
        if not preferences.is_standing(text):
            return False
        written = [note.text for note in self._change.latest.values() if note.pinned]
        return policy.has_room_to_pin([text, *written, *(row.text for row in self.store.index.pinned())])

    def restore(self, note: Note, by: str) -> Note:
        """Bring a retracted note back. It is screened again, and only the person's word skips the wait."""
        if not note.text:
            detail = f"Note {note.id} was flagged, so its text was not kept. Retain it anew."
            raise StilltrueError("erased", detail)
        if not note.supersedes and (existing := self._active_duplicate(note)):
            return existing
        trusted = by in ("user", policy.UPKEEP)
        reasons = (*(() if trusted or note.action else fields.marks(note)), *fields.reasons_against(note))
        return self._admit(note.but(reasons=()), reasons, not trusted or bool(note.supersedes))

    def confirm_removal(self, note: Note) -> None:
        """Record that the person meant a note to go, so that no other machine asks again."""
        self._change.add_tombstone(note, REMOVED)

    def revert(self, before: Note | None, now: Note | None, reason: str = "") -> Note | None:
        """Give a note an earlier state, in which it has passed the gate already. None if nothing is left to do."""
        if before is None or before.status == "retracted":
            return self.withdraw(now, "user", reason=reason) if now and now.status != "retracted" else None
        if before.status == "active":
            return self._replace(now, before) if now and now.status == "active" else self._activate(before)
        if now and now.status == "active":
            self._change.drop(now)
        return self._change.keep_private(before)

    def known(self, text: str, workspace: Workspace | None) -> Note | None:
        """The note of any status that has this text, or had it before it was reworded or retracted."""
        hashed, scopes = text_hash(text), workspace.keys if workspace else ("",)
        barred = [_as_retracted(Note(text=text), each) for each in self._barring(hashed, scopes)[-1:]]
        return next(iter(self._change.with_text(hashed, scopes) or barred), None)

    def close(self) -> set[str]:
        """Make the writes. Returns the paths that changed."""
        paths = self._change.commit(self.message)
        for origin in ("external", "agent"):
            announce_new(self.store, origin, [note for note in self._arrivals if note.origin == origin])
        announce(self.store, "agent", self._taken_by_agents)
        return paths

    def _active_duplicate(self, note: Note) -> Note | None:
        """Another note of the same scope that already says this."""
        same = self._change.with_text(text_hash(note.text), (note.scope,))
        return next((each for each in same if each.status == "active" and each.id != note.id), None)

    def _barring(self, hashed: str, scopes: Sequence[str]) -> list[Tombstone]:
        tombstones = self._change.tombstones(hashed)
        return [each for each in tombstones if (each.workspace or "") in scopes and each.reason != REMOVED]

    def _withdrawn(self, note: Note) -> Note | None:
        """Another note with this text that was rejected, retracted or quarantined, wherever this one would be read."""
        hashed, scopes = text_hash(note.text), (note.scope, *self.store.settings.scopes)
        for existing in self._change.with_text(hashed, scopes)[:1]:
            if existing.status in ("active", "proposed"):
                return None
            if note.id not in (existing.id, existing.supersedes):
                return existing
        tombstones = [each for each in self._barring(hashed, scopes) if each.id != note.id]
        return _as_retracted(note, tombstones[-1]) if tombstones else None

    def _add_unless_barred(self, draft: Draft, note: Note, retracted: Note | None, waits: bool) -> Admission:
        """Add a text that no note in use has. If it was taken back and may return, it gets its old id and cues."""
        if retracted and retracted.reasons == (REMOVED,):
            # Nobody retracted it, so it may come again. Only a trusted write reuses the old id.
            note = note if draft.origin in policy.MACHINES else note.but(id=retracted.id)
            retracted = None
        tombstones = self._barring(text_hash(note.text), _scopes_of(draft))
        if (retracted or tombstones) and not self._overrides_retraction(draft, retracted, tombstones):
            return Admission(retracted or _as_retracted(note, tombstones[-1]), False)
        for tombstone in tombstones:
            self._change.remove_tombstone(tombstone)
        if retracted:
            note = note.but(id=retracted.id, **proposals.joined(retracted, note, "tags", *CUE_FIELDS))
        return self._add_screened(note, waits)

    def _add_screened(self, note: Note, waits: bool) -> Admission:
        reasons = fields.reasons_against(note, screen=partial(self.store.lookahead.call, screen))
        return Admission(self._admit(note, reasons, waits), True)

    def _overrides_retraction(
        self, draft: Draft, rejected: Note | None, tombstones: Sequence[Tombstone]
    ) -> bool:
        """Only the person brings a text back, by saying it after it was retracted."""
        if draft.returns:
            return True
        if draft.origin != "user" or not draft.said_at:
            return False
        rejected_at = self.store.private.get("rejected", rejected.id, 0) if rejected else 0
        since: float = max((tombstone.at for tombstone in tombstones), default=rejected_at)
        # A retraction that is dated ahead was made under a wrong clock.
        return draft.said_at > since or since > time.time() + _SKEW

    def _repeat(self, existing: Note, repeat: Note, waits: bool) -> Note:
        """A repeat adds its source, and cues if there are none.

        The person's own can also add tags, checks and a pin, or stand in for approval.
        """
        if existing.file and existing.status != "active":
            return existing
        merged = existing.but(**proposals.joined(existing, repeat, "sources"))
        if repeat.origin == "user" and not waits:
            merged = proposals.enriched(existing, repeat).but(origin="user")
            fields.validate(merged)
            if existing.status == "proposed":
                return self.accept(merged)
        elif not (existing.when or existing.paths):
            merged = merged.but(when=repeat.when, paths=repeat.paths)
        if merged == existing:
            return existing
        if existing.status == "active":
            return self._change.put(merged)
        return self._change.keep_private(merged)

    def _admit(self, note: Note, reasons: tuple[str, ...], waits: bool) -> Note:
        if not reasons and not waits:
            note = self._activate(note)
            self._arrivals.append(note)
            return note
        conflicts = () if reasons or note.action else disagreeing(self.store.index.db, note)
        note = note.but(
            status="quarantined" if reasons else "proposed",
            reasons=reasons or (note.reasons if note.action else ()),
            conflicts_with=tuple(other for other in conflicts if other != note.supersedes),
        )
        return self._change.keep_private(note)

    def propose(self, target: Note, proposal: Note, reasons: tuple[str, ...]) -> Note:
        """Queue a change for the person. Asking twice, or again for what was turned down, adds nothing."""
        hashed = text_hash(proposal.text)
        for earlier in self._change.private_notes(hashed, f"{proposal.action}:{hashed}"):
            if (earlier.supersedes, _asked(earlier)) == (target.id, _asked(proposal)):
                return earlier
            if (earlier.status, earlier.supersedes, earlier.origin) == ("proposed", None, proposal.origin):
                self._change.drop_private(earlier.id)  # The text is now meant as a change, and no new note.
        proposal = proposal.but(
            id=new_id(), supersedes=target.id, added=today(), base=proposals.base_of(target)
        )
        return self._admit(proposal, reasons, waits=True)

    def _activate(self, note: Note) -> Note:
        for tombstone in self._change.tombstones(text_hash(note.text)):
            if tombstone.id == note.id or tombstone.workspace == note.workspace:
                self._change.remove_tombstone(tombstone)
        if note.status != "active" or note.supersedes:
            note = note.but(status="active", reasons=(), supersedes=None, base=())
        return self._change.put(note)

    def _replace(self, old: Note, new: Note) -> Note:
        if text_hash(new.text) != text_hash(old.text):
            self._change.add_tombstone(old, "superseded", old.id)
            self._arrivals.append(new)
        return self._activate(new)

    def _check_open_to(self, note: Note, by: str) -> None:
        if note.status == "active":
            return
        if note.status == "retracted":
            detail = f"Note {note.id} is retracted. Run `stilltrue restore {note.id}` first."
            raise StilltrueError("wrong-status", detail)
        if note.file:
            where = f"{self.store.repo.path(note.file)}:{note.line}"
            raise StilltrueError("wrong-status", f"Note {note.id} is a withheld line. Edit it at {where}.")
        if by in policy.MACHINES and (note.status == "quarantined" or note.origin != by):
            raise policy.refuse_agent(f"Changing a {note.status} note")


def _scopes_of(draft: Draft) -> Sequence[str]:
    """Where the same text makes a draft a repeat. For an agent's or a learned one, a global note counts too."""
    if not draft.workspace:
        return ("",)
    return (*draft.workspace.keys, "") if draft.origin in policy.MACHINES else draft.workspace.keys


def _public(written: Draft | Note, checks: str) -> dict[str, Any]:
    """Its fields without their private text. A check that has any is left out, as the rest would mean another thing."""
    lists = {name: list_without_private(getattr(written, name)) for name in ("tags", "sources", *CUE_FIELDS)}
    kept = tuple(each for each in getattr(written, checks) if not has_private(each))
    return {"text": without_private(written.text), **lists, checks: kept}


def _as_retracted(note: Note, tombstone: Tombstone) -> Note:
    """The answer to a write of which only a tombstone is left."""
    return note.but(id=tombstone.id, status="retracted", reasons=(tombstone.reason,))


def _only_adds_cues(old: Note, new: Note) -> bool:
    """Removing a cue can keep a note from being given, so it needs review like any other change."""
    keeps_cues = {*old.when} <= {*new.when} and {*old.paths} <= {*new.paths}
    return keeps_cues and new.but(when=old.when, paths=old.paths) == old


def _asked(proposal: Note) -> tuple[object, ...]:
    return proposal.action, proposal.revision, proposal.paths, proposal.when


def _refuse_request(note: Note) -> None:
    """A request shows its target's text. If that could be edited, the person would approve the wrong thing."""
    if note.action:
        detail = f"Note {note.id} is a request to {note.action}. It can only be approved or rejected."
        raise StilltrueError("wrong-status", detail)
