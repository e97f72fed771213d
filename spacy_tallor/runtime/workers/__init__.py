"""One ordered, streaming map, which runs in this process, in local ones or on Ray Data."""

from .choice import map_in_order, use_workers, workers_use_gpu

__all__ = ["map_in_order", "use_workers", "workers_use_gpu"]
