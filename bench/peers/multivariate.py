"""The linear and compositional links in scikit-learn, numpy and JAX."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax.numpy as jnp
import numpy as np
from harness import Calls, jitted, serve
from scipy.linalg import helmert
from sklearn.covariance import MinCovDet
from sklearn.decomposition import PCA, FastICA


def pca(x: Any) -> Calls:
    return {"sklearn": lambda: PCA(whiten=True).fit_transform(x)}


def rotation(x: Any) -> Calls:
    """FastICA with its defaults, and with its faster way of whitening."""
    default = FastICA(random_state=0)
    eigh = FastICA(random_state=0, whiten_solver="eigh")
    return {
        "sklearn": lambda: default.fit_transform(x),
        "sklearn-eigh": lambda: eigh.fit_transform(x),
    }


def robustpca(x: Any) -> Calls:
    estimator = MinCovDet(support_fraction=0.75, random_state=0)
    return {"sklearn": lambda: np.sqrt(estimator.fit(x).dist_)}


def pca_forward(xp: Any, x: Any, mean: Any, forward: Any, **_: Any) -> Any:
    return (x - mean.T) @ forward.reshape(-1, len(mean)).T


def pca_backward(xp: Any, z: Any, mean: Any, backward: Any, **_: Any) -> Any:
    return z @ backward.reshape(len(mean), -1).T + mean.T


def clr_forward(xp: Any, x: Any) -> Any:
    logs, parts = xp.log(x), x.shape[1]
    total = logs.sum(axis=1, keepdims=True)
    return logs - total / parts, -np.log(parts) - total


def clr_backward(xp: Any, z: Any) -> Any:
    powers = xp.exp(z - z.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def ilr_forward(xp: Any, x: Any) -> Any:
    logs, parts = xp.log(x), x.shape[1]
    return logs @ helmert(parts).T, -np.log(parts) - logs.sum(axis=1)


def ilr_backward(xp: Any, z: Any) -> Any:
    return clr_backward(xp, z @ helmert(z.shape[1] + 1))


def in_both(formula: Callable[..., Any], x: Any, **learned: Any) -> Calls:
    return {
        "numpy": lambda: formula(np, x, **learned),
        "jax": jitted(partial(formula, jnp, **learned), x),
    }


if __name__ == "__main__":
    serve(
        {
            "pca": pca,
            "rotation": rotation,
            "robustpca": robustpca,
            "pca_forward": partial(in_both, pca_forward),
            "pca_backward": partial(in_both, pca_backward),
            "clr_forward": partial(in_both, clr_forward),
            "clr_backward": partial(in_both, clr_backward),
            "ilr_forward": partial(in_both, ilr_forward),
            "ilr_backward": partial(in_both, ilr_backward),
        }
    )
