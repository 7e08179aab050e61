"""Fitting the elementwise warpings in scikit-learn."""

from functools import partial
from typing import Any

import numpy as np
from harness import Calls, serve
from sklearn import preprocessing  # type: ignore[import-untyped]


def power(method: str, x: Any) -> Calls:
    """Our exponents stay in [0, 2], so these are held there for the comparison."""
    return {
        "sklearn": lambda: np.clip(
            preprocessing.PowerTransformer(method).fit(x).lambdas_, 0, 2
        )
    }


def normalscore(x: Any) -> Calls:
    transformer = preprocessing.QuantileTransformer(
        n_quantiles=min(1000, len(x)), output_distribution="normal", random_state=0
    )
    return {"sklearn": lambda: transformer.fit_transform(x)}


if __name__ == "__main__":
    serve(
        {
            "boxcox": partial(power, "box-cox"),
            "yeojohnson": partial(power, "yeo-johnson"),
            "normalscore": normalscore,
        }
    )
