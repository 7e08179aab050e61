"""Jobs on samples with numpy, scipy, scikit-learn and matplotlib.

    python models.py STEP SAMPLES TARGETS OUTPUT

The columns are as for gstat.R. The script prints the seconds that the step took,
without imports, reading and writing. A step imports only what it needs.
"""

import io
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Work = Callable[[], Any]


def decluster(coords: Any, _values: Any, _below: Any) -> Work:
    """Weigh by cells of a stated size, over 16 origins."""

    def work() -> Any:
        weights = np.zeros(len(coords))
        for origin in range(16):
            cells = ((coords - coords.min(0)) / 50 + origin / 16).astype(np.int64)
            index = np.ravel_multi_index(cells.T, cells.max(0) + 1)
            share = 1 / np.bincount(index)[index]
            weights += share / share.sum()
        return weights / weights.mean()

    return work


def choose(_coords: Any, values: Any, _below: Any) -> Work:
    """Try three transforms on five folds of each column, and fit the best."""
    from sklearn.base import clone
    from sklearn.model_selection import KFold
    from sklearn.preprocessing import PowerTransformer, QuantileTransformer

    candidates = [
        PowerTransformer("box-cox"),
        PowerTransformer("yeo-johnson"),
        QuantileTransformer(n_quantiles=100, output_distribution="normal"),
    ]

    def misfit(candidate: Any, x: Any) -> float:
        folds = KFold(5).split(x)
        z = [clone(candidate).fit(x[a]).transform(x[b]) for a, b in folds]
        return abs(float(np.mean(np.concatenate(z) ** 3)))

    def work() -> None:
        for x in values.T[:, :, None]:
            candidates[np.argmin([misfit(c, x) for c in candidates])].fit(x)

    return work


def censored(_coords: Any, values: Any, below: Any) -> Work:
    """Fit a lognormal to each column, with its detection limits."""
    from scipy.stats import CensoredData, norm

    def work() -> None:
        for x, limits in zip(values.T, below.T, strict=True):
            norm.fit(CensoredData.left_censored(np.log(x), limits))

    return work


def plots(coords: Any, values: Any, _below: Any) -> Work:
    """Draw nine plots of each column, of the report's kinds, as SVG."""
    from matplotlib.figure import Figure

    def work() -> None:
        for x in values.T:
            figure = Figure(figsize=(12, 12))
            axes, z = figure.subplots(3, 3).ravel(), np.log(x)
            axes[0].scatter(coords[:, 0], coords[:, 1], c=z, s=4, rasterized=True)
            axes[1].scatter(x, np.roll(x, 1), s=4, rasterized=True)
            for a in axes[2:4]:
                a.imshow(np.histogramdd(coords[:, :2], 200, weights=z)[0])
            axes[4].hist(x, 40)
            axes[5].hist(z, 40)
            for a in axes[6:]:
                a.plot(np.quantile(z, np.linspace(0, 1, 100)))
            figure.savefig(io.BytesIO(), format="svg")

    return work


def main() -> None:
    """Run one step."""
    step, samples, _, output = sys.argv[1:]
    lines = Path(samples).read_text().splitlines()
    names, cells = lines[0].split(","), np.array([r.split(",") for r in lines[1:]])
    coords = cells[:, [name in "XYZ" for name in names]].astype(float)
    cells = cells[:, [name.startswith("V") for name in names]]
    values, below = np.char.lstrip(cells, "<"), np.char.startswith(cells, "<")
    steps = {f.__name__: f for f in (decluster, choose, censored, plots)}
    work = steps[step](coords, values.astype(float), below)
    start = time.perf_counter()
    result = work()
    print(time.perf_counter() - start)
    if result is not None:
        rows = (f"{a},{b}\n" for a, b in zip(lines, ["weight", *result], strict=True))
        Path(output).write_text("".join(rows))


if __name__ == "__main__":
    main()
