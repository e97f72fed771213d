"""Time `tallor tag` on a large corpus, and watch the memory of all its processes."""

import subprocess
import sys
import time
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import srsly

from spacy_tallor.files import checksum

from .runs import print_row

_WORDS_TO_A_NEW_ONE = 50
_SECONDS_BETWEEN_SAMPLES = 0.5


def measure_streaming(pipeline: Path, texts: list[str], words: int) -> None:
    """Words are counted between blanks. Times include starting up."""
    one, two = ["--workers", "1"], ["--workers", "2"]
    with TemporaryDirectory() as folder:
        tenth, whole, output = (Path(folder, f"{name}.jsonl") for name in ("tenth", "whole", "out"))
        sizes = {tenth: _write(tenth, texts, words // 10), whole: _write(whole, texts, words)}

        def row(name: str, corpus: Path, options: list[str], *kills: float) -> str:
            """kills (float): Sizes of the journal at which to kill a run, before the last run."""
            output.unlink(missing_ok=True)
            runs = [_tag(pipeline, corpus, output, options, at) for at in (*kills, None)]
            seconds, peak = sum(run[0] for run in runs), max(run[1] for run in runs)
            print_row(name, sizes[corpus], seconds, round(sizes[corpus] / seconds), peak // 10**6)
            return checksum(output)

        print_row("tallor tag", "Words", "Seconds", "Words/s", "Peak PSS, MB")
        print_row(*["---"] * 5)
        expected = row("One process", tenth, one)
        start = output.read_bytes()
        assert row("Two workers", tenth, two) == expected
        assert row("Two workers on local Ray", tenth, [*two, "--ray", "local"]) == expected
        assert row("Two workers, killed half way, resumed", tenth, two, len(start) / 2) == expected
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


def _tag(
    pipeline: Path, corpus: Path, output: Path, options: list[str], kill_at: float | None
) -> tuple[float, int]:
    """The seconds and the peak bytes of one command."""
    command = [sys.executable, "-m", "spacy_tallor", "tag", pipeline, corpus, "--output", output]
    journal = output.with_name(f".tallor-journal.{output.name}")
    start, peak = time.perf_counter(), 0
    with psutil.Popen([*command, *options], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            total = 0
            for member in [process, *process.children(recursive=True)]:
                with suppress(psutil.Error):
                    total += member.memory_full_info().pss
            peak = max(peak, total)
            with suppress(FileNotFoundError):
                if kill_at is not None and journal.stat().st_size >= kill_at:
                    process.kill()
            time.sleep(_SECONDS_BETWEEN_SAMPLES)
    assert output.exists() == (kill_at is None), "The run failed, or ended before its kill."
    return time.perf_counter() - start, peak
