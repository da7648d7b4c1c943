"""Users' variables, such as `mass(bjet1 + bjet2)`: parsed and walked, never executed."""

import ast
import operator
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

EVENT_NUMBERS = ("n_jets", "n_bjets", "n_leptons", "ht")
# Name -> the attribute or method of `vector` that computes it.
OF_ONE_VECTOR = {"mass": "mass", "pt": "pt", "eta": "eta", "phi": "phi", "energy": "E", "pz": "pz"}
OF_TWO_VECTORS = {"delta_r": "deltaR", "delta_phi": "deltaphi", "delta_eta": "deltaeta"}
# Name -> the numpy function, and how many numbers it takes.
OF_NUMBERS = {
    "abs": ("abs", 1), "sqrt": ("sqrt", 1), "log": ("log", 1), "cos": ("cos", 1),
    "min": ("minimum", 2), "max": ("maximum", 2),
}  # fmt: skip
OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}


def check_expression(text: str, vectors: Collection[str]) -> None:
    """Raise ValueError unless `text` makes one number from these four-vectors."""
    try:
        tree = ast.parse(text.strip(), mode="eval").body
    except SyntaxError:
        raise ValueError(f"cannot read '{text}'; write, say, mass(jet1 + jet2)") from None
    if _is_vector(tree, vectors):
        raise ValueError(f"'{text}' is a four-vector; take its {', '.join(OF_ONE_VECTOR)}")


def _is_vector(node: ast.expr, vectors: Collection[str]) -> bool:
    match node:
        case ast.Constant(value=int() | float()):
            return False
        case ast.Name(id=name) if name in vectors or name in EVENT_NUMBERS:
            return name in vectors
        case ast.Name(id=name):
            raise ValueError(
                f"no object '{name}'; use {', '.join([*sorted(vectors), *EVENT_NUMBERS])}"
            )
        case ast.UnaryOp(op=ast.USub()) if not _is_vector(node.operand, vectors):
            return False
        case ast.BinOp() if type(node.op) in OPERATORS:
            sides = {_is_vector(node.left, vectors), _is_vector(node.right, vectors)}
            if sides == {False} or (sides == {True} and isinstance(node.op, ast.Add | ast.Sub)):
                return sides.pop()
        case ast.Call(func=ast.Name(id=name), keywords=[]):
            given = [_is_vector(argument, vectors) for argument in node.args]
            if (
                (name in OF_ONE_VECTOR and given == [True])
                or (name in OF_TWO_VECTORS and given == [True, True])
                or (name in OF_NUMBERS and given == [False] * OF_NUMBERS[name][1])
            ):
                return False
    raise ValueError(
        f"cannot use '{ast.unparse(node)}'. Of a four-vector: {', '.join(OF_ONE_VECTOR)}; of two: "
        f"{', '.join(OF_TWO_VECTORS)}, + and -; of numbers: {', '.join(OF_NUMBERS)}, + - * / **"
    )


def evaluate(text: str, values: Mapping[str, Any]) -> Any:
    """The value of a checked expression; `values` holds `vector` and numpy arrays."""

    def walk(node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=int() | float() as number):
                return np.float64(number)
            case ast.Name():
                return values[node.id]
            case ast.UnaryOp():
                return -walk(node.operand)
            case ast.BinOp():
                return OPERATORS[type(node.op)](walk(node.left), walk(node.right))
            case ast.Call(func=ast.Name(id="mass")):
                return np.maximum(walk(node.args[0]).mass, 0)
            case ast.Call(func=ast.Name(id=name)) if name in OF_ONE_VECTOR:
                return getattr(walk(node.args[0]), OF_ONE_VECTOR[name])
            case ast.Call(func=ast.Name(id=name)) if name in OF_TWO_VECTORS:
                return getattr(walk(node.args[0]), OF_TWO_VECTORS[name])(walk(node.args[1]))
            case ast.Call(func=ast.Name(id=name)):
                return getattr(np, OF_NUMBERS[name][0])(*map(walk, node.args))

    return walk(ast.parse(text.strip(), mode="eval").body)
