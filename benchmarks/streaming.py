"""Time `tallor tag` on a large corpus, and watch the memory of all its processes."""

from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import srsly

from spacy_tallor.storage.files import checksum

from .commands import run_command
from .runs import print_row

_WORDS_TO_A_NEW_ONE = 50


def measure_streaming(pipeline: Path, texts: list[str], words: int) -> None:
    """Words are counted between blanks. Times include starting up."""
    one, two = ["--workers", "1"], ["--workers", "2"]
    with TemporaryDirectory() as folder:
        tenth, whole, output = (Path(folder, f"{name}.jsonl") for name in ("tenth", "whole", "out"))
        sizes = {tenth: _write(tenth, texts, words // 10), whole: _write(whole, texts, words)}

        journal = output.with_name(f".tallor-journal.{output.name}")

        def row(name: str, corpus: Path, options: list[str], kill_at: int = 0) -> str:
            """kill_at (int): The size of the journal at which a first run is killed."""

            def far_enough() -> bool:
                return journal.exists() and journal.stat().st_size >= kill_at

            command = "tag", pipeline, corpus, "--output", output, *options
            output.unlink(missing_ok=True)
            runs = [run_command(*command, kill_when=far_enough)] if kill_at else []
            runs.append(run_command(*command))
            seconds, peak = sum(run.seconds for run in runs), max(run.gigabytes for run in runs)
            print_row(name, sizes[corpus], seconds, round(sizes[corpus] / seconds), f"{peak:.2f}")
            return checksum(output)

        print_row("tallor tag", "Words", "Seconds", "Words/s", "Peak GB")
        expected = row("One process", tenth, one)
        start = output.read_bytes()
        assert row("Two workers", tenth, two) == expected
        assert row("Two workers on local Ray", tenth, [*two, "--ray", "local"]) == expected
        assert row("Two workers, killed half way, resumed", tenth, two, len(start) // 2) == expected
        row("Two workers", whole, two)
        # The tenth's last chunk, of up to 1,000 records, is batched otherwise in the whole.
        with output.open("rb") as file:
            assert all(file.readline() == line for line in start.splitlines(True)[:-1000])


def _write(path: Path, texts: list[str], words: int) -> int:
    """Repeat the texts, with words that never came before, as in real text."""
    written = 0
    with path.open("w", encoding="utf-8") as file:
        for number, text in enumerate(cycle(texts)):
            parts = text.split(" ")
            for i in range(-written % _WORDS_TO_A_NEW_ONE, len(parts), _WORDS_TO_A_NEW_ONE):
                parts[i] = f"w{written + i}{parts[i]}"
            file.write(srsly.json_dumps({"id": number, "text": " ".join(parts)}) + "\n")
            if (written := written + len(text.split())) >= words:
                break
    return written
