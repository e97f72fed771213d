import pytest

from spacy_tallor.rules.syntax import parse_condition
from spacy_tallor.rules.wording import in_words


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        (r'TokenString="a||\"b"', r'it is "a||\"b"'),
        ('TokenString="eggs" or TokenString="egg"', 'it is "eggs" or "egg"'),
        ('PreNgram="dose of"', 'it comes right after "dose of"'),
        ('not PostNgram="to"', 'it does not come right before "to"'),
        ('POSTag="ADJ PROPN"', "it has the form adjective + proper noun"),
        ('DependencyRel="to"', 'its last word depends on "to"'),
        ('DependencyRel="move||to"', 'its last word depends on a "to" that depends on "move"'),
        (
            'PreNgram="a" and (POSTag="NOUN" or TokenString="b")',
            'it comes right after "a" and (it has the form noun or it is "b")',
        ),
        (
            'not (TokenString="a" and PostNgram="b")',
            'it is not true that (it is "a" and it comes right before "b")',
        ),
    ],
)
def test_conditions_in_words(condition, words):
    assert in_words(parse_condition(condition)) == words
