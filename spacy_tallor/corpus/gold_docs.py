"""Put a record's gold mentions on tokens."""

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import filter_spans

from .record import Record


def labelled_doc(record: Record, nlp: Language) -> Doc:
    """A Doc with the record's gold in `doc.ents`, and the file's tokens and parse if it has any.

    `doc.ents` cannot hold a mention that cuts a token or overlaps a longer one. The tags of its
    words are missing, so that they are not learned as plain text.
    """
    doc = record.tokenize(nlp)
    if record.mentions is not None:
        entities = filter_spans(filter(None, (doc.char_span(*m) for m in record.mentions)))
        tagged = {token.i for entity in entities for token in entity}
        touched = (doc.char_span(*mention, alignment_mode="expand") for mention in record.mentions)
        unknown = {token.i for span in touched for token in span or ()}
        if record.doc is not None and record.doc.has_annotation("ENT_IOB"):
            unknown.update(token.i for token in record.doc if not token.ent_iob)
        doc.set_ents(entities, missing=[doc[i : i + 1] for i in unknown - tagged])
    return doc


def count_left_out(record: Record, doc: Doc) -> int:
    """How many of a record's mentions its `labelled_doc` could not hold."""
    return len(set(record.mentions or ())) - len(doc.ents)
