"""The Python end of the benchmark: script.go gives the protocol."""

import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

# A task takes a job's inputs by name, each as an array of rows by columns, and
# returns one call for each peer. Only the calls are timed. A call returns an
# array or a tuple of them, and a table among them goes back column by column.
Calls = dict[str, Callable[[], Any]]
Task = Callable[..., Calls]


def best_time(call: Callable[[], Any], budget: float) -> tuple[float, Any]:
    """Return the least time of one call, by the rule of bestTime, and its output."""
    best, calls, batches, spent = float("inf"), 1, 0, 0.0
    output = None
    while spent < budget or (batches < 3 and spent < 2):
        start = time.perf_counter()
        for _ in range(calls):
            output = None  # Free the last output, so that its memory is reused.
            output = call()
        took = time.perf_counter() - start
        best, batches, spent = min(best, took / calls), batches + 1, spent + took
        if took < 1e-3:
            calls *= 2
    return best, output


def jitted(function: Callable[..., Any], *arrays: Any) -> Callable[[], Any]:
    """Return a call of function in float64 JAX, compiled and with its inputs in place."""
    import jax

    compiled, inputs = jax.jit(function), [jax.device_put(a) for a in arrays]

    def call() -> Any:
        output = compiled(*inputs)
        # One computation makes all the outputs, so waiting for one is enough.
        (output[-1] if isinstance(output, tuple) else output).block_until_ready()
        return output

    call()
    return call


def serve(tasks: Mapping[str, Task]) -> None:
    """Answer requests until the input ends."""
    folder, budget = Path(sys.argv[1]), float(sys.argv[2])
    for request in sys.stdin:
        task, *tables = request.split()
        inputs = {
            name: np.fromfile(folder / f"{name}.in", "<f8").reshape(int(columns), -1).T
            for name, columns in (table.split(":") for table in tables)
        }
        for peer, call in tasks[task](**inputs).items():
            seconds, output = best_time(call, budget)
            parts = output if isinstance(output, tuple) else (output,)
            flat = np.concatenate([np.asarray(p).ravel(order="F") for p in parts])
            flat.astype("<f8").tofile(folder / f"{peer}.out")
            print(peer, seconds, flush=True)
        print("done", flush=True)
