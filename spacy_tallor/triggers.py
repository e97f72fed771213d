"""DepTriggerNER's triggers: the words one or two hops from a name in the dependency tree."""

from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from .spans import members, widths
from .words import Ints, Words

TriggerKind = Literal["both", "primary", "secondary", "none"]

# spaCy's English and German labels for a content word below a preposition or a copula.
_OBJECTS = ("pobj",)
_PREDICATES = ("attr", "acomp", "pd")
_GERMAN_OBJECT = "nk"


def find_triggers(words: Words, names: Ints, kind: TriggerKind) -> csr_array:
    """Names by words: which words are each name's triggers.

    A name of several words is one node. Punctuation is never a trigger.
    """
    shape = len(names), len(words)
    if kind == "none":
        return csr_array(shape, dtype=bool)
    inside = _marks(np.repeat(np.arange(len(names)), widths(names)), members(names), shape)
    heads = _content_heads(words)
    children = np.flatnonzero(heads >= 0)
    arcs = _marks(children, heads[children], (len(words), len(words)))
    arcs += arcs.T
    primary = (inside @ arcs) > inside
    secondary = (primary @ arcs) > (inside + primary)
    found = {"primary": primary, "secondary": secondary, "both": primary + secondary}[kind].tocoo()
    worded = words.column("IS_PUNCT")[found.col] == 0
    return _marks(found.row[worded], found.col[worded], shape)


def _marks(rows: Ints, columns: Ints, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(rows), dtype=bool), (rows, columns)), shape=shape)


def _content_heads(words: Words) -> Ints:
    """Heads as UD has them, in which prepositions and copulas hang from their content word.

    So "born" is one hop from "Beijing" in "born in Beijing", whichever parser made the tree.
    """
    heads = words.head.copy()
    head_pos = np.array([*words.pos, ""])[heads]
    relations = np.array(words.dep, dtype=str)
    raised = (
        np.isin(relations, _OBJECTS)
        | (relations == _GERMAN_OBJECT) & (head_pos == "adp")
        | np.isin(relations, _PREDICATES) & np.isin(head_pos, ["aux", ""])
    )
    rows = np.flatnonzero(raised & (heads >= 0))
    # The word that stands in each word's place. Of several content words, the first does.
    stand_in = np.append(np.arange(len(words)), -1)
    lowered, firsts = np.unique(heads[rows], return_index=True)
    rows = rows[firsts]
    stand_in[lowered] = rows
    heads[rows] = heads[lowered]
    heads = stand_in[heads]
    heads[lowered] = rows
    return heads
