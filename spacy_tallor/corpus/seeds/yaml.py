"""A YAML mapping of labels to terms."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import srsly

from ...errors import InputError, located
from ...rules import Rule
from ..lines import Line

# Importing the submodule would hide the rest of srsly from mypy.
yaml = srsly.ruamel_yaml

_STANDARD_TAG = "tag:yaml.org,2002:"


def read_yaml(lines: list[Line]) -> Iterator[Rule]:
    """Read the file's nodes and build no values, so that `no` and `1.10` stay as typed."""

    def place(mark: Any) -> str:
        return lines[min(mark.line if mark else 0, len(lines) - 1)].place

    try:
        root = yaml.compose("\n".join(line.text for line in lines), Loader=yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, AssertionError, OverflowError, RecursionError) as error:
        raise InputError(
            f"{place(getattr(error, 'problem_mark', None))}: This is not YAML "
            f"({getattr(error, 'problem', None) or str(error).splitlines()[0]}). "
            "Indent with spaces, and put terms with punctuation in quotes."
        ) from None
    if root is None:
        return
    if not isinstance(root, yaml.MappingNode) or not any(
        _is_list(terms) for _, terms in root.value
    ):
        raise InputError(
            f"{place(root.start_mark)}: Expected labels with lists of terms, such as "
            "'LOC: [Rome, New York]'."
        )
    seen = set()
    for label, terms in root.value:
        with located(place(label.start_mark)):
            name = _text(label, terms)
            if terms in seen:
                raise InputError(f"{name} has the same terms as an earlier label.")
            seen.add(terms)
            _check_commas(terms)
        for term in terms.value if _is_list(terms) and terms.value else [terms]:
            with located(place(term.start_mark)):
                yield Rule.for_term(_text(term, terms), name)


def _is_list(node: Any) -> bool:
    return isinstance(node, yaml.SequenceNode)


def _text(node: Any, terms: Any) -> str:
    is_scalar = isinstance(node, yaml.ScalarNode) and node.tag.startswith(_STANDARD_TAG)
    if not is_scalar or node.tag == f"{_STANDARD_TAG}null":
        raise InputError(
            "Expected a term. Put one in quotes if it is 'null', holds ': ', or starts with a "
            "sign such as '#' or '!'."
        )
    # Outside quotes and brackets, a missing dash or a stray indent joins two terms.
    is_enclosed = node.style in ('"', "'") or (_is_list(terms) and terms.flow_style)
    if node.end_mark.line > node.start_mark.line and not is_enclosed:
        raise InputError("The term has several lines. Start each with '- ', at the same indent.")
    return node.value


def _check_commas(terms: Any) -> None:
    """Refuse a comma that may be meant otherwise than YAML reads it."""
    if isinstance(terms, yaml.ScalarNode) and not terms.style and "," in terms.value:
        raise InputError("Put several terms in [brackets], or one with a comma in quotes.")
    for left, right in pairwise(terms.value if _is_list(terms) else ()):
        are_plain = all(
            isinstance(node, yaml.ScalarNode) and not node.style for node in (left, right)
        )
        are_close = are_plain and left.end_mark.index + 1 == right.start_mark.index
        if are_close and (left.value[-1:] + right.value[:1]).isdigit():
            raise InputError(
                f"{left.value},{right.value} may be one term or two. Put it in quotes, or put a "
                "space after the comma."
            )
