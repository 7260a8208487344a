"""Times a product of square matrices in NumPy, and checks the result. It knows nothing of gemmtune: run it alone, and
then as `gemmtune exec -- python3 time_numpy.py`.

Usage: time_numpy.py SIZE float32|float64 [gram]. With `gram`, the product is a.T @ a.
"""

import statistics
import sys
import time

import numpy as np

# Long enough for a device to be opened and a kernel to be built, even if the host is slow.
FIRST_SECONDS = 6
FIRST_CALLS = 3
SAMPLES = 5


def main(size: str, dtype: str, kind: str = "product") -> int:
    a, b = np.random.default_rng(1).standard_normal((2, int(size), int(size)), dtype)
    left, right = (a.T, a) if kind == "gram" else (a, b)

    def seconds_of_a_call() -> float:
        start = time.perf_counter()
        np.matmul(left, right)
        return time.perf_counter() - start

    first_calls, spent = 0, 0.0
    while spent < FIRST_SECONDS or first_calls < FIRST_CALLS:
        first_calls, spent = first_calls + 1, spent + seconds_of_a_call()
    median = statistics.median(seconds_of_a_call() for _ in range(SAMPLES))

    column = right[:, -1].astype(np.float64)
    error = np.abs((left @ right)[:, -1] - left.astype(np.float64) @ column) / (np.abs(left) @ np.abs(column))
    is_right = error.max() < int(size) * np.finfo(dtype).eps
    print(f"first {spent:.0f} s: {first_calls} calls\nlater calls: {median * 1e3:.4g} ms")
    print("result:", "right" if is_right else "WRONG")
    return 0 if is_right else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
