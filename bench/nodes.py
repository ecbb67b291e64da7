"""How much sooner four workers finish a batch than one, with an engine that is bound by latency."""

from __future__ import annotations

import time
from pathlib import Path

from cluster import Cluster, document
from measure import TOLKA, print_header, print_row

CHUNKS = 80
LATENCY = 0.5


def seconds(folder: Path, workers: int, postgres: bool) -> float:
    with Cluster(TOLKA, folder, postgres=postgres, s3=postgres, latency=LATENCY) as cluster:
        cluster.parallelism = 1
        cluster.serve(1, "--no-worker")
        for _ in range(workers):
            cluster.start("worker")
        cluster.finished(cluster.approve(document(0, workers)))
        batch = cluster.approve(document(1, CHUNKS))
        start = time.perf_counter()
        while (status := cluster.finished(batch)["status"]) == "translating":
            pass
        if status != "completed":
            raise RuntimeError(status)
        return time.perf_counter() - start


def main(scratch: Path) -> None:
    print_header(f"{CHUNKS} chunks at {LATENCY} s each", "One worker, s", "Four workers, s", "Ratio")
    for name, postgres in [("PostgreSQL and S3", True), ("SQLite and a folder", False)]:
        one, four = (seconds(scratch / f"{postgres}{workers}", workers, postgres) for workers in (1, 4))
        print_row(name, f"{one:.1f}", f"{four:.1f}", f"{one / four:.2f}")
