"""The rows of the benchmark, and the target of each group."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from bench import data
from bench.data import Banking, Blobs, Fashion, Lognormal, Part, Source, Uniform

Job = Literal["kmeans", "knn", "range"]


@dataclass(frozen=True)
class Group:
    """Targets are multiples of the fastest peer's speed."""

    title: str
    least: float
    mean: float | None = None


TREES = Group("k-NN in few dimensions, with SciPy's queries scaled from the first 50,000", least=1)
KMEANS = Group("k-means", least=5, mean=10)
KNN = Group("k-NN", least=3, mean=6)
HARD = Group("Data that defeats the screens and bounds", least=1.5)
AVX2 = Group("With AVX2 only", least=1.5)  # every row, under --avx2
ENGINE = Group("Engine", least=3)


@dataclass(frozen=True)
class Work:
    """A job on files, as Yoke and the peers are given it."""

    job: Job
    k: int
    base: Path
    second: Path | None  # starting centres or queries; None to search the base against itself
    rounds: int
    least: float = 0  # the dot product that a range search asks for


@dataclass(frozen=True)
class Case:
    name: str
    group: Group
    job: Job
    source: Source
    rows: int
    k: int
    queries: int = 0  # with none, k-NN searches the base against itself
    rounds: int = 20

    @property
    def shape(self) -> str:
        queries = f", {self.queries:,} queries" if self.queries else ""
        return f"{self.rows:,}×{self.source.columns}{queries}, k={self.k}"

    def lack(self, folder: Path) -> str | None:
        """Why the row is to be skipped."""
        parts: dict[Part, int] = {"base": self.rows, "queries": self.queries}
        for part, rows in parts.items():
            if rows and not data.rows_path(folder, self.source, part, rows).exists():
                return self.source.lack(part)
        return None

    def prepare(self, folder: Path) -> Work:
        base = data.rows_file(folder, self.source, "base", self.rows)
        second = None
        if self.job == "kmeans":
            second = data.init_file(base, self.k)
        elif self.queries:
            second = data.rows_file(folder, self.source, "queries", self.queries)
        return Work(self.job, self.k, base, second, self.rounds)


HARD_DATA: dict[str, tuple[Source, int]] = {
    "uniform": (Uniform(768), 100_000),
    "lognormal": (Lognormal(96, sigma=2), 200_000),
    "column": (Blobs(96, 1000, first_column_scale=100), 400_000),
    "tight": (Blobs(96, 1000, spread=1000), 200_000),
}

CASES = [
    Case("kmeans-fashion", KMEANS, "kmeans", Fashion(), 60_000, k=256),
    Case("kmeans-4", KMEANS, "kmeans", Blobs(4, 300), 2_000_000, k=100),
    Case("kmeans-40", KMEANS, "kmeans", Blobs(40, 300), 1_000_000, k=100),
    Case("kmeans-768-overlapping", KMEANS, "kmeans", Blobs(768, 1536), 100_000, k=512),
    Case("kmeans-768-separated", KMEANS, "kmeans", Blobs(768, 1536, spread=3), 100_000, k=512),
    Case("kmeans-banking77", KMEANS, "kmeans", Banking(), 10_003, k=77),
    Case("knn-fashion", KNN, "knn", Fashion(), 60_000, k=10, queries=10_000),
    Case("knn-128", KNN, "knn", Blobs(128, 1000), 1_000_000, k=4, queries=448),
    Case("knn-40-self", KNN, "knn", Blobs(40, 1000), 35_000, k=100),
    Case("knn-768", KNN, "knn", Blobs(768, 1000), 200_000, k=10, queries=2000),
    Case("knn-banking77", KNN, "knn", Banking(), 10_003, k=10, queries=3080),
    *(
        Case(f"hard-kmeans-{name}", HARD, "kmeans", source, rows, k=256)
        for name, (source, rows) in HARD_DATA.items()
    ),
    *(
        Case(f"hard-knn-{name}", HARD, "knn", source, rows, k=10, queries=2000)
        for name, (source, rows) in HARD_DATA.items()
    ),
]

TREE_CASES = [Case(f"tree-{d}", TREES, "knn", Uniform(d), 1_000_000, k=10) for d in (3, 8)]
