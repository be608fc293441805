"""A text cut into sentences, each with its citations and the documents that it names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from armor.checking.citations import Citation, read_citations
from armor.checking.names import Mention, Names
from armor.checking.statements import masked, says_nothing
from armor.english import split_sentences

LONGEST_SENTENCE = 1500
"""Characters. A longer one is cut, which keeps the time linear."""
_MARKS = re.compile(r"\*+|`+|(?<!\w)_+|_+(?!\w)|[\u200b\ufeff]|^\s*\||\|\s*$")
_LINK = re.compile(r"\[([^][]{1,200})\]\(https?://[^ )]{1,400}\)")
_BULLET = re.compile(r"^(?:[#>•-]+ |\d{1,2}[.)] )+")
_ANSWER = re.compile(r"(?i)\banswer\b|\[\[")


class Said(NamedTuple):
    text: str
    mentions: list[Mention]
    citations: list[Citation]


def read_sentences(text: str, names: Names) -> list[Said]:
    """A citation that stands alone is joined to the statement that it follows or introduces."""
    found: list[Said] = []
    is_open = leads_in = False
    for sentence in _sentences(text):
        mentions = names.find(sentence)
        cited = read_citations(sentence, mentions, names)
        is_empty = says_nothing(masked(sentence, [*cited, *mentions]))
        is_bare, is_statement = is_empty and bool(cited), not (cited or _ANSWER.search(sentence))
        follows = is_open and is_bare and not sentence.endswith(":")
        if (follows or (leads_in and is_statement)) and len(found[-1].text) < LONGEST_SENTENCE:
            joined = f"{found.pop().text} {sentence}"
            mentions = names.find(joined)
            found.append(Said(joined, mentions, read_citations(joined, mentions, names)))
            is_open = leads_in = False
        else:
            found.append(Said(sentence, mentions, cited))
            is_open, leads_in = is_statement and not is_empty, is_bare and sentence.endswith(":")
    return found


def _sentences(text: str) -> Iterator[str]:
    text = re.sub(r"(?<= etc\.) (?=[A-Z][a-z])", "\n", _LINK.sub(r"\1", text))
    text = re.sub(r"</?\w{1,12}>|\[/?think\]|◁/?think▷", "\n", text, flags=re.IGNORECASE)
    for line in _lines(text):
        start = 0
        for _, end in split_sentences(line):
            sentence = line[start:end]
            is_open = sum(map(sentence.count, '"“”')) % 2 and {*'"”'} & {*line[end : end + 600]}
            if end == len(line) or not is_open or len(sentence) > LONGEST_SENTENCE:
                for cut in range(0, len(sentence), LONGEST_SENTENCE):
                    yield sentence[cut : cut + LONGEST_SENTENCE].strip()
                start = end


def _lines(text: str) -> list[str]:
    """A line that ends in a colon is joined to the quotation that it introduces."""
    lines = (_BULLET.sub("", " ".join(_MARKS.sub("", raw).split())) for raw in text.splitlines())
    return re.sub('(?<=:)\n(?=["“])', " ", "\n".join(filter(None, lines))).splitlines()
