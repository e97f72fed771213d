from pathlib import Path

import pytest

from spacy_tallor import InputError
from spacy_tallor.settings import load_settings

CONFIGS = Path(__file__).parents[1] / "configs"


def test_only_the_models_and_the_template_vary_with_the_language():
    english, german, finnish = (load_settings(lang).model_dump() for lang in ("en", "de", "fi"))
    varying = {"encoder", "labelled_encoder", "probe"}
    assert {name for name in english if english[name] != german[name]} == varying
    assert german["encoder"] == finnish["encoder"]


def test_later_overrides_win():
    settings = load_settings("en", CONFIGS / "paper.cfg", {"rules": {"count": 7}})
    assert (settings.rules.count, settings.rules.growth, settings.tagger.max_width) == (7, 1, 5)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[loop]\nsead = 1", "loop.sead: there is no such setting"),
        ("[rules]\nmin_precision = 90", "rules.min_precision"),
        ('[probe]\ntemplate = "{term}"', "one {term} and one {mask}"),
        ("seed = 1", "line"),
        ("[loop]\nseed = 1\nseed = 2", "seed"),
        ("[loop]\nseed = ${paths.x}", "paths"),
    ],
)
def test_a_faulty_config_is_named(tmp_path, content, message):
    path = tmp_path / "mine.cfg"
    path.write_text(content)
    with pytest.raises(InputError) as error:
        load_settings("en", path)
    assert "mine.cfg" in str(error.value)
    assert message in str(error.value)


def test_the_second_encoder_follows_one_that_the_user_names():
    own, both = {"encoder": {"name": "mine"}}, {"second_encoder": {"name": "other"}}
    assert load_settings("en").second_encoder.name != load_settings("en").encoder.name
    assert load_settings("en", own).second_encoder.name == "mine"
    assert load_settings("en", own | both).second_encoder.name == "other"
