"""The parts of a reply: why it ended, what the model said, and what it thought on the way.

Standard library only, since exported tasks carry a copy.
"""

import re
from functools import lru_cache

_FINISH_WORDS = {
    "stop": "stop end_turn stop_sequence eos eos_token complete tool_use tool_calls",
    "length": "length max_tokens max_output_tokens model_length model_context_window_exceeded",
    "content_filter": (
        "content_filter content_filtered refusal safety prohibited_content blocklist spii "
        "image_safety image_prohibited_content guardrail_intervened sensitive error_toxic"
    ),
    # litellm calls these a content filter, though they are no judgment on safety.
    "other": "recitation other language image_recitation image_other no_image",
    "error": "error network_error insufficient_system_resource abort",
}

_FINISH_REASONS = {word: kind for kind, words in _FINISH_WORDS.items() for word in words.split()}

_NAME = r"""(?:\w{1,12}[:_])?
    (?:think|thinking|thoughts?|reason|reasoning|analysis|reflection|monologue|scratchpad)
    (?:_process)?"""
_TAG = re.compile(
    rf"""
    </{_NAME}> | \[/think(?:ing)?\] | ◁/think▷ | <\|(?:end_(?:of_)?|/){_NAME}\|>
    | <\|channel\|>final<\|message\|> | <channel\|> | <\|inner_suffix\|>
    # gpt-oss, from a server that strips the tags around its channels' names.
    | (?-i: assistantfinal | \Afinal(?=[A-Z]) )
    | (?P<opens> <{_NAME}> | \[think(?:ing)?\] | ◁think▷ | <\|(?:begin_of_)?{_NAME}\|>
        | <\|channel\|>analysis | <\|channel>thought | <\|inner_prefix\|>
        | (?-i: \A(?:assistant)?analysis(?=[A-Z]) ) )
    """,
    re.IGNORECASE | re.VERBOSE,
)


@lru_cache
def finish_reason(*words: str | None) -> str | None:
    """Our word for the first of a provider's words that is known. Give the native one first."""
    known = (_FINISH_REASONS.get(word.lower()) for word in words if word)
    return next(filter(None, known), "other" if any(words) else None)


def is_cut_off(*words: str | None) -> bool:
    """By the limit of tokens, by Gemini for quoting too much, or by vLLM for looping."""
    stopped = {"recitation", "repetition"} & set(map(str.lower, filter(None, words)))
    return finish_reason(*words) == "length" or bool(stopped)


def without_reasoning(text: str) -> str:
    return split_reasoning(text)[0]


def split_reasoning(text: str) -> tuple[str, bool]:
    """The text outside reasoning tags, and whether it ends inside them."""
    said: list[str] = []
    position, thinking = 0, False
    for tag in _TAG.finditer(text):
        if not thinking:
            if tag["opens"]:
                said.append(text[position : tag.start()])
            else:
                # Some chat templates put the opening tag in the prompt.
                said.clear()
        position, thinking = tag.end(), bool(tag["opens"])
    if not thinking:
        said.append(text[position:])
    return "\n".join(said).strip(), thinking
