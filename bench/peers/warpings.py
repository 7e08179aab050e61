"""The elementwise warpings in numpy, scipy and JAX.

A formula is written once, over an array module xp that is numpy or jax.numpy.
Forward returns z and the log-derivative. The formulas check no input.
"""

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

import jax.numpy as jnp
import numpy as np
from harness import Calls, jitted, serve
from scipy import interpolate, special, stats  # type: ignore[import-untyped]

Array = Any
Pair = tuple[Array, Array]
Learned = SimpleNamespace
Formula = Callable[[Any, Array, Learned], Any]

ARM = 5.0  # A spline's knots lie evenly on [-ARM, ARM].


def log_forward(xp: Any, x: Array, p: Learned) -> Pair:
    z = xp.log(x + p.shift)
    return z, -z


def log_backward(xp: Any, z: Array, p: Learned) -> Array:
    return xp.exp(z) - p.shift


def softplus_forward(xp: Any, x: Array, p: Learned) -> Pair:
    y = x + p.shift
    log_q = xp.log(-xp.expm1(-y))
    return y + log_q, -log_q


def softplus_backward(xp: Any, z: Array, p: Learned) -> Array:
    return xp.log1p(xp.exp(-xp.abs(z))) + xp.maximum(z, 0) - p.shift


def sigmoid_forward(xp: Any, x: Array, p: Learned) -> Pair:
    gain = 1 - 2 * p.shift
    u = x * gain + p.shift
    log_u, log_rest = xp.log(u), xp.log(1 - u)
    return log_u - log_rest, np.log(gain) - log_u - log_rest


def sigmoid_backward(xp: Any, z: Array, p: Learned) -> Array:
    return (1 / (1 + xp.exp(-z)) - p.shift) * (1 / (1 - 2 * p.shift))


def boxcox_forward(xp: Any, x: Array, p: Learned) -> Pair:
    logs = xp.log(x + p.shift)
    return xp.expm1(p.exponent * logs) * (1 / p.exponent), (p.exponent - 1) * logs


def boxcox_backward(xp: Any, z: Array, p: Learned) -> Array:
    return xp.exp(xp.log1p(p.exponent * z) * (1 / p.exponent)) - p.shift


def yeojohnson_forward(xp: Any, x: Array, p: Learned) -> Pair:
    power = xp.where(x < 0, 2 - p.exponent, p.exponent)
    logs = xp.log1p(xp.abs(x))
    return xp.copysign(xp.expm1(power * logs) / power, x), (power - 1) * logs


def yeojohnson_backward(xp: Any, z: Array, p: Learned) -> Array:
    power = xp.where(z < 0, 2 - p.exponent, p.exponent)
    return xp.copysign(xp.expm1(xp.log1p(power * xp.abs(z)) / power), z)


def arcsinh_forward(xp: Any, x: Array, p: Learned) -> Pair:
    return xp.arcsinh(x * (1 / p.scale)), -0.5 * xp.log(x * x + p.scale**2)


def arcsinh_backward(xp: Any, z: Array, p: Learned) -> Array:
    return xp.sinh(z) * p.scale


def sinharcsinh_forward(xp: Any, x: Array, p: Learned) -> Pair:
    z = xp.sinh(p.tailweight * xp.arcsinh(x) - p.skewness)
    return z, 0.5 * xp.log((1 + z * z) / (1 + x * x)) + np.log(p.tailweight)


def sinharcsinh_backward(xp: Any, z: Array, p: Learned) -> Array:
    return xp.sinh((xp.arcsinh(z) + p.skewness) * (1 / p.tailweight))


def add_pieces(p: Learned) -> None:
    """Work out a spline's pieces in t on [0, 1], with a straight one at each end."""
    p.width = 2 * ARM / len(p.shares)
    p.rise = ARM * np.pad(p.shares, 1, mode="edge")
    p.base = np.cumsum(p.rise) - p.rise - p.rise[0] - ARM
    a, b = np.append(p.rise[0], p.rise), np.append(p.rise, p.rise[-1])
    slopes = np.minimum((a + b) / 2, 2 * np.minimum(a, b))
    p.left, p.right = slopes[:-1], slopes[1:]
    p.square = 3 * p.rise - 2 * p.left - p.right
    p.cube = p.left + p.right - 2 * p.rise


def locate(xp: Any, x: Array, p: Learned) -> Pair:
    place = x * (1 / p.width) + len(p.rise) // 2
    index = xp.clip(place, 0, len(p.rise) - 1).astype(int)
    return index, place - index


def search(xp: Any, z: Array, p: Learned) -> Array:
    how = {"method": "compare_all"} if xp is jnp else {}
    return xp.searchsorted(p.base[1:], z, side="right", **how)


def take(xp: Any, index: Array, *tables: Array) -> list[Array]:
    return [xp.take(table, index, mode="clip") for table in tables]


def spline_forward(xp: Any, x: Array, p: Learned) -> Pair:
    index, t = locate(xp, x, p)
    base, a, b, c = take(xp, index, p.base, p.left, p.square, p.cube)
    slope = (a + t * (2 * b + 3 * c * t)) * (1 / p.width)
    return base + t * (a + t * (b + t * c)), xp.log(slope)


def spline_backward(xp: Any, z: Array, p: Learned) -> Array:
    """Take as few Newton steps as this spline needs to agree with ours."""
    index = search(xp, z, p)
    base, rise, a, b, c = take(xp, index, p.base, p.rise, p.left, p.square, p.cube)
    y = z - base
    t = y / rise
    for _ in range(5):
        t = t - (t * (a + t * (b + t * c)) - y) / (a + t * (2 * b + 3 * c * t))
    return (t + index - len(p.rise) // 2) * p.width


def spline_rq_forward(xp: Any, x: Array, p: Learned) -> Pair:
    index, t = locate(xp, x, p)
    base, rise, left, right = take(xp, index, p.base, p.rise, p.left, p.right)
    u = 1 - t
    ratio = rise / (rise + (left + right - 2 * rise) * t * u)
    slope = ratio * ratio * (right * t * t + 2 * rise * t * u + left * u * u)
    return base + ratio * t * (rise * t + left * u), xp.log(slope * (1 / p.width))


def spline_rq_backward(xp: Any, z: Array, p: Learned) -> Array:
    index = search(xp, z, p)
    base, rise, left, bend = take(xp, index, p.base, p.rise, p.left, p.cube)
    y = z - base
    b = rise * left - y * bend
    t = 2 * rise * y / (b + xp.sqrt(b * b + 4 * (rise * rise - b) * rise * y))
    return (t + index - len(p.rise) // 2) * p.width


def chain_forward(xp: Any, x: Array, p: Learned) -> Pair:
    logs = xp.log(x + p.shift)
    z, log_slope = spline_forward(xp, (logs - p.mean) * (1 / p.std), p)
    return z, log_slope - logs - np.log(p.std)


def chain_backward(xp: Any, z: Array, p: Learned) -> Array:
    return log_backward(xp, spline_backward(xp, z, p) * p.std + p.mean, p)


FORMULAS: dict[str, Formula] = {
    "identity_forward": lambda xp, x, p: x.copy(),
    "identity_backward": lambda xp, z, p: z.copy(),
    "center_forward": lambda xp, x, p: x - p.mean,
    "center_backward": lambda xp, z, p: z + p.mean,
    "scale_forward": lambda xp, x, p: x * (1 / p.scale),
    "scale_backward": lambda xp, z, p: z * p.scale,
    "zscore_forward": lambda xp, x, p: (x - p.mean) * (1 / p.std),
    "zscore_backward": lambda xp, z, p: z * p.std + p.mean,
    "normalscore_forward": lambda xp, x, p: xp.interp(x, p.values, p.scores),
    "normalscore_backward": lambda xp, z, p: xp.interp(z, p.scores, p.values),
} | {
    name: formula
    for name, formula in globals().items()
    if name.endswith(("_forward", "_backward"))
}


def scipy_spline(x: Array, p: Learned) -> Callable[[], Pair]:
    powers = np.array([p.cube, p.square, p.left, p.base])
    knots = np.linspace(-ARM - p.width, ARM + p.width, len(p.rise) + 1)
    curve = interpolate.PPoly(powers / p.width ** np.c_[[3, 2, 1, 0]], knots)
    return lambda: (curve(x), np.log(curve(x, 1)))


def scipy_call(name: str, x: Array, p: Learned) -> Callable[[], Any] | None:
    """Return scipy's own routine, if it has one. Most give no log-derivative."""
    if name == "spline_forward":
        return scipy_spline(x, p)
    return {
        "boxcox_forward": lambda: special.boxcox(x + p.shift, p.exponent),
        "boxcox_backward": lambda: special.inv_boxcox(x, p.exponent) - p.shift,
        "yeojohnson_forward": lambda: stats.yeojohnson(x, p.exponent),
        "sigmoid_forward": lambda: special.logit(x * (1 - 2 * p.shift) + p.shift),
        "sigmoid_backward": lambda: (special.expit(x) - p.shift) / (1 - 2 * p.shift),
        "softplus_backward": lambda: special.softplus(x) - p.shift,
    }.get(name)


def peers(name: str, x: Array, **learned: Array) -> Calls:
    x = x.ravel()
    p = Learned(
        **{k: v.item() if v.size == 1 else v.ravel() for k, v in learned.items()}
    )
    if "shares" in learned:
        add_pieces(p)
    formula = FORMULAS[name]
    calls: Calls = {
        "numpy": partial(formula, np, x, p),
        "jax": jitted(lambda v: formula(jnp, v, p), x),
    }
    if call := scipy_call(name, x, p):
        calls["scipy"] = call
    return calls


if __name__ == "__main__":
    serve({name: partial(peers, name) for name in FORMULAS})
