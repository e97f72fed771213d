import runpy
from pathlib import Path

SCRIPT = Path(__file__).parent.parent / "scripts" / "reference.py"


def test_the_reference_is_up_to_date():
    script = runpy.run_path(str(SCRIPT))
    assert script["PAGE"].read_text(encoding="utf-8") == script["render"](), (
        "docs/reference.md is out of date. Run `python scripts/reference.py` to regenerate it."
    )
