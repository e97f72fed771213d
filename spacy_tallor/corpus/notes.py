"""What a reader passed over or had to change, for the user to hear once."""

from collections import Counter

from ..progress import Reporter

TITLE_SKIPPED = "Above the header, so skipped as a title."


class Notes:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._first_places: dict[str, object] = {}

    def add(self, place: object, message: str) -> None:
        self._counts[message] += 1
        self._first_places.setdefault(message, place)

    def report(self, reporter: Reporter | None) -> None:
        for message, count in self._counts.items():
            more = f" and {count - 1:,} more" if count > 1 else ""
            (reporter or Reporter()).warn(f"{self._first_places[message]}{more}: {message}")
