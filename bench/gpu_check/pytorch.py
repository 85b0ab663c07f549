"""PyTorch's float32 brute force, timed from rows in host memory to results in host memory.

    pytorch.py DEVICE                                 tells its version, or why it cannot run
    pytorch.py DEVICE ROWS,COLUMNS,K,QUERIES,ROUNDS   prints seconds and total squared distance

Standard input has the rows and then the queries. With no queries, the job is k-means.
"""

import statistics
import sys
import time
from typing import Any

try:
    import torch
except (ImportError, OSError):
    print("python3 cannot import torch")
    sys.exit(1)

Tensor = Any

# As in benchmark.c.
MOST_RUNS, ENOUGH_SECONDS = 5, 5


def nearest(rows: Tensor, others: Tensor, k: int, room: int) -> tuple[Tensor, Tensor]:
    """Each row's k nearest others. Distances lack the row's own norm, which changes no order."""
    norms = others.square().sum(1)
    values, indices = [], []
    for chunk in rows.split(max(1, room // (4 * len(others)))):
        scores = torch.addmm(norms, chunk, others.T, alpha=-2)
        best = scores.min(1, keepdim=True) if k == 1 else scores.topk(k, largest=False)
        values.append(best.values)
        indices.append(best.indices)
    return torch.cat(values), torch.cat(indices)


def search(rows: Tensor, others: Tensor, k: int, room: int) -> list[Tensor]:
    values, indices = nearest(rows, others, k, room)
    distances = (values + rows.square().sum(1, keepdim=True)).clamp_(min=0).sqrt_()
    return [distances.cpu(), indices.cpu()]


def kmeans(rows: Tensor, k: int, rounds: int, room: int) -> list[Tensor]:
    centers = rows[:k]
    for _ in range(rounds):
        labels = nearest(rows, centers, 1, room)[1][:, 0]
        sums = torch.zeros_like(centers).index_add_(0, labels, rows)
        sizes = torch.bincount(labels, minlength=k)[:, None]
        centers = torch.where(sizes > 0, sums / sizes, centers)
    return [*search(rows, centers, 1, room), centers.cpu()]


def measure(device: str, rows: int, columns: int, k: int, queries: int, rounds: int) -> str:
    values = torch.frombuffer(bytearray(sys.stdin.buffer.read()), dtype=torch.float32)
    values = values.view(rows + queries, columns)
    # Bytes of scores at a time: enough that a large base still meets hundreds of queries at once.
    room = min(4 << 30, torch.cuda.mem_get_info()[0] // 4) if device == "cuda" else 1 << 26
    seconds: list[float] = []
    while len(seconds) < 2 or (len(seconds) <= MOST_RUNS and sum(seconds[1:]) < ENOUGH_SECONDS):
        started = time.perf_counter()
        sent = values.to(device)
        found = (
            search(sent[rows:], sent[:rows], k, room) if queries else kmeans(sent, k, rounds, room)
        )
        seconds.append(time.perf_counter() - started)
        del sent
    return f"{statistics.median_low(seconds[1:])} {found[0].double().square().sum().item()}"


def main(device: str, request: str = "") -> int:
    if device == "cuda" and not torch.cuda.is_available():
        print(f"PyTorch {torch.__version__} finds no CUDA device")
        return 1
    torch.set_float32_matmul_precision("highest")  # no TF32
    if request:
        print(measure(device, *map(int, request.split(","))))
    else:
        card = torch.cuda.get_device_name() if device == "cuda" else "the CPU"
        print(f"PyTorch {torch.__version__} on {card}")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
