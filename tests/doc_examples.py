"""Run the examples of a Markdown page as they are written."""

import re

from tiny_project import run_command

_INSTALLS_OR_TESTS = re.compile(r"\S*(scripts/|\.ci/)|.*(pip install|pytest)")


def code_blocks(page, *languages):
    """The language and the code of each block."""
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)
    return [(language, code) for language, code in blocks if language in languages]


def run_page(page, skip=lambda line: None):
    """Run all shell and Python in order. `skip` is told each line that installs or tests."""
    names = {}
    for language, code in code_blocks(page, "sh", "python"):
        if language == "python":
            exec(code, names)
            continue
        for line in re.findall(r"^[^#\s].*", code.replace("\\\n", ""), re.M):
            (skip if _INSTALLS_OR_TESTS.match(line) else run_command)(line)
    return names
