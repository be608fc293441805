"""What a new edition changed around a clause: its exceptions, definitions and references."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from armor.doctrine.alignment import Revision
from armor.doctrine.citations import Steps, references_in, section_of, steps_of, without_references
from armor.doctrine.context import Contexts, Related
from armor.doctrine.differences import is_style
from armor.english import sentences
from armor.records.editions import Requalified
from armor.records.questions import Clause


class Qualifiers:
    def __init__(self, revisions: Mapping[str, Revision], new: Sequence[Clause]) -> None:
        self._revisions = revisions
        self._old = Contexts((revision.old for revision in revisions.values()), narrow=True)
        self._new = Contexts(new, narrow=True)
        self._kept = {r.new[0].clause_id for r in revisions.values() if r.has_same_words}
        self._moves: defaultdict[Steps, set[Steps]] = defaultdict(set)
        """Where the clauses of each provision now stand."""
        self._forebears: defaultdict[str, list[str]] = defaultdict(list)
        for each in revisions.values():
            for heir in each.new:
                self._forebears[heir.clause_id].append(each.old.whole_text)
            was, now = (
                steps_of(each.old.citation),
                steps_of(each.new[0].citation) if each.new else (),
            )
            for depth in range(len(was)):
                self._moves[was[: len(was) - depth]].add(now[: len(now) - depth])
        self._unpaired: defaultdict[tuple[str, str], list[Clause]] = defaultdict(list)
        """By file and citation, the clauses that only one edition has."""
        gone = (each.old for each in revisions.values() if not each.new)
        for clause in (*gone, *(c for c in new if c.clause_id not in self._forebears)):
            self._unpaired[clause.document_sha256, clause.citation].append(clause)

    def changed(self, revision: Revision) -> Requalified:
        """An exception counts if it differs at all, or is one in a single edition.

        Any other provision counts if it differs in more than style and the numbering of others.
        """
        if not revision.new or revision.old.document_sha256 == revision.new[0].document_sha256:
            return Requalified()
        own = {clause.clause_id for clause in revision.new}
        before = self._around(self._old, [revision.old])
        after = self._around(self._new, revision.new)
        old, new, met, amended = [], [], set(own), False
        for identity, each in before.items():
            other = self._revisions[identity]
            heirs = {clause.clause_id for clause in other.new}
            met |= heirs
            roles = {each.role, *(after[heir].role for heir in heirs & after.keys())}
            if other.has_same_words and (each.role != "exception" or heirs <= after.keys()):
                continue
            if "exception" not in roles and self._is_editorial(other):
                continue
            old.append(_named(each, each.clause.whole_text))
            amended |= _amends(each, revision.old, other.new_text or "")
            if other.new_text and not other.has_same_words:
                new.append(_named(each, other.new_text))
        for identity, each in after.items():
            if identity not in met and (each.role == "exception" or identity not in self._kept):
                # Or a provision that was only recast would look like a new one.
                old += (f"[Not linked] {words}" for words in self._forebears[identity])
                new.append(_named(each, each.clause.whole_text))
                amended |= _amends(each, revision.new[0], " ".join(self._forebears[identity]))
        places = f"{revision.old.citation}, now {revision.new[0].citation}"
        return Requalified(f"{places}: {revision.old.whole_text}", old, new, amended)

    def _around(self, contexts: Contexts, clauses: Sequence[Clause]) -> dict[str, Related]:
        """A sentence that comes or goes in an exception's paragraph may carry the exception on."""
        found = {each.clause.clause_id: each for c in clauses for each in contexts.all_of(c)}
        for each in [each.clause for each in found.values() if each.role == "exception"]:
            for other in self._unpaired.get((each.document_sha256, each.citation), ()):
                found.setdefault(other.clause_id, Related("exception", other))
        return found

    def _is_editorial(self, revision: Revision) -> bool:
        """A reference may have another number only if all that it named went there."""
        old, new = revision.old.whole_text, revision.new_text or ""
        if is_style(old, new) or not is_style(without_references(old), without_references(new)):
            return is_style(old, new)
        before = [*references_in(old, revision.old.citation)]
        after = [*references_in(new, revision.new[0].citation)]
        return len(before) == len(after) and all(
            any(self._moves.get(meaning, {meaning}) <= {*now} for meaning in was)
            for was, now in zip(before, after, strict=True)
        )


def _amends(related: Related, clause: Clause, in_other_edition: str) -> bool:
    is_beside = section_of(related.clause.citation) == section_of(clause.citation)
    counts = {len(sentences(text)) for text in (related.clause.whole_text, in_other_edition)}
    return related.role == "exception" and is_beside and len(counts) > 1


def _named(related: Related, words: str) -> str:
    return f"[{related.role.title()}] {words}"
