"""Read gold entities from Examples."""

from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..errors import InputError
from ..text.spans import LabelledSpans, covered, pack
from ..text.words import Mask, Words

# The key, in a reference's `user_data`, of the gold mentions that its tokens cannot hold.
LEFT_OUT = "spacy_tallor.left_out"


def gold_spans(reference: Doc, key: str) -> Sequence[Span]:
    """The span group under `key` if there is one, even an empty one, or else the entities."""
    return list(reference.spans[key]) if key in reference.spans else reference.ents


def unlabelled_tokens(reference: Doc, key: str) -> Mask:
    """Tokens whose entity tag is missing. A span group with no tags beside it is complete."""
    missing = reference.to_array(["ENT_IOB"]).ravel() == 0
    if key in reference.spans and missing.all():
        missing[:] = False
    for span in gold_spans(reference, key):
        missing[span.start : span.end] = False
    return missing


def parsed_doc(example: Example) -> Doc:
    """The predicted tokens, with the reference's parse if they have none of their own."""
    doc = example.predicted
    if doc.has_annotation("DEP") or not example.reference.has_annotation("DEP"):
        return doc
    heads, relations = example.get_aligned_parse(projectivize=False)
    return Doc(
        doc.vocab,
        [token.text for token in doc],
        [bool(token.whitespace_) for token in doc],
        pos=[tag or "" for tag in example.get_aligned("POS", as_string=True)],
        heads=[i if head is None else head for i, head in enumerate(heads)],
        deps=[relation or "dep" for relation in relations],
    )


def count_inside_tokens(example: Example, key: str) -> int:
    """How many gold spans start or end inside a predicted token."""
    spans = gold_spans(example.reference, key)
    return sum(_letters(_covering_tokens(example, gold)) != _letters(gold) for gold in spans)


def align_gold(
    words: Words, examples: Sequence[Example], key: str, labels: Sequence[str]
) -> tuple[LabelledSpans, Mask]:
    """The gold entities over `words`, and the words of which nothing is known.

    Those include the words of any entity that starts or ends inside a token.
    """
    unlabelled = np.zeros(len(words), dtype=bool)
    starts, ends, indices, misaligned = [], [], [], []
    for position, example in enumerate(examples):
        rows = slice(*words.doc_starts[position : position + 2])
        missing = unlabelled_tokens(example.reference, key)
        if missing.any():
            sources = example.alignment.x2y
            unlabelled[rows] = [missing[sources[i]].any() for i in words.token[rows].tolist()]
        for gold in gold_spans(example.reference, key):
            if gold.label_ not in labels:
                raise InputError(
                    f"The label {gold.label_!r} was not among the examples or labels that "
                    "the tagger was initialized with. Initialize it again with every label."
                )
            span = _covering_tokens(example, gold)
            start, end = words.rows(position, span)
            if _letters(span) != _letters(gold):
                misaligned.append(pack(start, end))
            elif start < end:
                starts.append(start)
                ends.append(end)
                indices.append(labels.index(gold.label_))
    unlabelled |= covered(np.array(misaligned, dtype=np.int64), len(words))
    return LabelledSpans.certain(pack(starts, ends), indices).union(), unlabelled


def _covering_tokens(example: Example, gold: Span) -> Span:
    tokens = example.alignment.y2x[gold.start : gold.end]
    start, end = (tokens.min(), tokens.max() + 1) if len(tokens) else (0, 0)
    return example.predicted[start:end]


def _letters(span: Span) -> str:
    return "".join(span.text.split()).lower()
