"""DepTriggerNER's triggers: the words one or two hops from a name in the dependency tree."""

from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from .spans import members, pack, unpack, widths
from .words import Ints, Words

TriggerKind = Literal["both", "primary", "secondary", "none"]

# spaCy's English and German labels for a content word below a preposition or a copula.
_OBJECTS = ("pobj",)
_PREDICATES = ("attr", "acomp", "pd")
_GERMAN_OBJECT = "nk"
# Those for what stands there instead, as in "from under the oak" and "is in Beijing".
_LINKS = ("prep", "pcomp")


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
    relations = np.array(words.dep, dtype=str)
    lowered, raised = _complements(words, relations)
    # The word that takes each word's place. The last entry is for the head of a root.
    stand_in = np.append(np.arange(len(words)), -1)
    stand_in[lowered] = raised
    stand_in = _follow(stand_in)
    tops = np.delete(np.arange(len(words)), raised)
    heads = stand_in[:-1].copy()
    heads[stand_in[tops]] = stand_in[words.head[tops]]
    relations[stand_in[tops]] = relations[tops]
    relations[lowered] = ""
    return _level_series(heads, relations)


def _complements(words: Words, relations: np.ndarray) -> tuple[Ints, Ints]:
    """The prepositions and copulas that head a phrase, and the child that completes each."""
    heads, rows = words.head, np.arange(len(words))
    head_pos = np.array([*words.pos, ""])[heads]
    content = (
        np.isin(relations, _OBJECTS)
        | (relations == _GERMAN_OBJECT) & (head_pos == "adp")
        | np.isin(relations, _PREDICATES) & np.isin(head_pos, ["aux", ""])
    )
    below_function_word = np.isin(head_pos, ["adp", "aux"]) | (relations[heads] == "prep")
    links = np.isin(relations, _LINKS) & below_function_word & (rows > heads)
    # A content word wins over a link, and the first of several over the rest.
    offered = np.concatenate([rows[kind & (heads >= 0)] for kind in (content, links)])
    lowered, firsts = np.unique(heads[offered], return_index=True)
    return lowered, offered[firsts]


def _level_series(heads: Ints, relations: np.ndarray) -> Ints:
    """Hang each conjunct from the first, and each conjunction from the conjunct after it."""
    conjuncts, fixed, joints = (
        np.flatnonzero((relations == name) & (heads >= 0)) for name in ("conj", "fixed", "cc")
    )
    arcs = np.append(np.sort(pack(heads[conjuncts], conjuncts)), pack(len(heads), 0))
    parents, following = unpack(arcs[arcs.searchsorted(pack(heads[joints], joints))])
    trailing = (parents == heads[joints]) & (parents < joints)
    first = np.arange(len(heads))
    first[conjuncts] = heads[conjuncts]
    heads[conjuncts] = _follow(first)[conjuncts]
    heads[joints[trailing]] = following[trailing]
    # UD hangs the "of" in "because of" from "because".
    fixed = fixed[relations[heads[fixed]] == "case"]
    heads[fixed] = heads[heads[fixed]]
    return heads


def _follow(pointers: Ints) -> Ints:
    """Where each chain of pointers ends. The steps are counted, as a faulty parse may loop."""
    for _ in range(len(pointers).bit_length()):
        pointers = pointers[pointers]
    return pointers
