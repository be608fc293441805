"""What the checker decides about one claim."""

from dataclasses import dataclass

from armor.checking.documents import Document, Sentence

OF_MEANING = {
    "supported": "the provision says this",
    "misattributed": "another provision says this",
    "unsupported": "the provision does not say this",
    "unsure": "the provision may or may not say this",
}
"""The reason for each verdict that a model gives."""


@dataclass(frozen=True)
class Ruling:
    verdict: str
    reason: str
    sentence: Sentence | None = None
    """The wording that decides, or the nearest."""
    score: float | None = None
    is_whole: bool = False
    """The claim is this wording, with nothing added and no condition left out."""

    @property
    def document(self) -> Document | None:
        return self.sentence.document if self.sentence else None
