"""Both flows' fields under JAX's odeint.

All rows share one solve, which is JAX's fastest way. Its tolerance then bounds
the error's mean over the rows, where ours holds for each row.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from harness import Calls, jitted, serve
from jax.experimental.ode import odeint
from jax.scipy.linalg import solve_triangular

TOLERANCE = 1e-6
KNOTS = jnp.linspace(0, 1, 10)[:, None]

# A field maps rows and a time to their velocities and divergences.
Field = Callable[[Any, Any], tuple[Any, Any]]


def kernel(x: Any, anchors: Any, reach: Any) -> Any:
    if x.shape[-1] == 1:
        squares = (x - anchors.T) ** 2
    else:
        squares = (x * x).sum(1)[:, None] - 2 * x @ anchors.T + (anchors**2).sum(1)
    return jnp.exp(-3 / reach**2 * squares)


def whitener(anchors: Any, reach: Any) -> Any:
    eye = jnp.eye(len(anchors))
    factor = jnp.linalg.cholesky(kernel(anchors, anchors, reach) + 1e-6 * eye)
    return solve_triangular(factor, eye, lower=True)


def clock(reach: Any) -> Callable[[Any], Any]:
    whiten = whitener(KNOTS, reach)
    return lambda t: whiten @ kernel(t.reshape(1, 1), KNOTS, reach)[0]


def anchored(p: dict[str, Any], anchors: Any) -> Field:
    reach, phi = p["range"][0], clock(p["time_range"][0])
    weights = p["weights"].reshape(len(KNOTS), -1, len(anchors))
    coefficients = p["amplitude"][0] * weights @ whitener(anchors, reach)

    def field(x: Any, t: Any) -> tuple[Any, Any]:
        b, k = jnp.tensordot(phi(t), coefficients, 1).T, kernel(x, anchors, reach)
        v = k @ b
        return v, 6 / reach**2 * (k @ (b * anchors).sum(1) - (x * v).sum(1))

    return field


def tensor(p: dict[str, Any], _: Any) -> Field:
    reach, phi, rank = p["range"][0], clock(p["time_range"][0]), len(p["amplitudes"])
    directions = p["directions"].reshape(rank, -1)
    weights = p["space_weights"].reshape(directions.shape[1], rank, -1)
    grid = jnp.linspace(-5, 5, weights.shape[2])
    whiten = whitener(grid[:, None], reach)
    curves = (weights + whiten.sum(1)) @ whiten

    def field(x: Any, t: Any) -> tuple[Any, Any]:
        offsets = grid - x.T[:, :, None]
        k = jnp.exp(-3 / reach**2 * offsets**2)
        f = jnp.einsum("dng,drg->dnr", k, curves)
        slopes = jnp.einsum("dng,drg->dnr", 6 / reach**2 * offsets * k, curves)
        scale = p["amplitudes"] * (p["time_weights"].reshape(rank, -1) @ phi(t))
        terms = scale * f.prod(0)
        shares = (slopes / f * directions.T[:, None, :]).sum(0)
        return terms @ directions, (terms * shares).sum(1)

    return field


def solve(velocity: Callable[[Any, Any], Any], start: Any) -> Any:
    path = odeint(
        velocity, start, jnp.array([0.0, 1.0]), rtol=TOLERANCE, atol=TOLERANCE
    )
    return jax.tree.map(lambda states: states[1], path)


def forward(field: Field, x: Any) -> Any:
    return solve(lambda y, t: field(y[0], t), (x, jnp.zeros(len(x))))


def backward(field: Field, z: Any) -> Any:
    return solve(lambda y, t: -field(y, 1 - t)[0], z)


def task(
    build: Callable[..., Field], way: str, x: Any, anchors: Any = None, **tables: Any
) -> Calls:
    """The parameters are named NUMBER.NAME, and numbered in our order."""
    params = {
        name.split(".")[1]: jnp.asarray(tables[name][:, 0]) for name in sorted(tables)
    }
    if anchors is not None:
        anchors = jnp.asarray(anchors.reshape(-1, x.shape[1]))
    if way != "gradient":
        carry = forward if way == "forward" else backward
        return {"jax": jitted(partial(carry, build(params, anchors)), x)}

    def loss(values: tuple[Any, ...], x: Any) -> Any:
        z, log_det = forward(build(dict(zip(params, values, strict=True)), anchors), x)
        return ((z * z).sum() / 2 - log_det.sum()) / len(x)

    return {"jax": jitted(jax.grad(loss), tuple(params.values()), x)}


if __name__ == "__main__":
    serve(
        {
            f"{kind}-{way}": partial(task, build, way)
            for kind, build in (("flow", anchored), ("tensorproductflow", tensor))
            for way in ("forward", "backward", "gradient")
        }
    )
