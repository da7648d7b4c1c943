"""Decay trees: their notation, and the labels, symmetries and groups that follow from them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, groupby, permutations, product

RESONANCES = {
    "t": 6, "Z": 23, "W": 24, "H": 25, "h": 25, "Zp": 32, "Z'": 32, "Z′": 32, "Wp": 34,
    "H0": 35, "H⁰": 35, "A0": 36, "Hpm": 37, "H±": 37,
}  # fmt: skip

# The letters that start a role's name give the object that it is seen as, and its PDG codes.
LEAF_KINDS = {
    "lep": ("lepton", {11, 13}),
    "e": ("lepton", {11}),
    "mu": ("lepton", {13}),
    "nu": ("neutrino", {12, 14, 16}),
    "b": ("bjet", {5}),
    "c": ("light_jet", {4}),
    "q": ("light_jet", {1, 2, 3, 4, 5}),
    "g": ("light_jet", {21}),
    "j": ("light_jet", {1, 2, 3, 4, 5, 21}),
    "tau": ("light_jet", {15}),
}
JET_ROLES = ("bjet", "light_jet")
CLOSING = {"[": "]", "(": ")"}


@dataclass(frozen=True)
class Leaf:
    role: str
    kind: str


@dataclass(frozen=True)
class Decay:
    """A resonance and its products. The hard collision is the root, with no name and code 0."""

    name: str
    pid: int
    products: tuple["Decay | Leaf", ...]


Node = Decay | Leaf


def leaves(node: Node) -> list[Leaf]:
    if isinstance(node, Leaf):
        return [node]
    return [leaf for child in node.products for leaf in leaves(child)]


def resonances(node: Decay) -> Iterator[Decay]:
    """Every resonance below `node`, parents first."""
    for child in node.products:
        if isinstance(child, Decay):
            yield child
            yield from resonances(child)


def parse_tree(text: str) -> Decay:
    """Parse `[t -> b_lep (W -> lep nu)] [t -> b_had (W -> q1 q2)] b1 b2`, or raise ValueError."""
    tokens = re.findall(r"->|[][()]|[^][()\s-]+|\S", re.sub(r"-?>|→", " -> ", text))
    tree = Decay("", 0, _parse_products(tokens[::-1], closing=None))
    roles = [leaf.role for leaf in leaves(tree)]
    if not roles:
        raise ValueError("the decay tree is empty")
    if repeated := sorted({role for role in roles if roles.count(role) > 1}):
        raise ValueError(f"each role needs its own name, but {repeated[0]} appears twice")
    return tree


def _parse_products(stack: list[str], closing: str | None) -> tuple[Node, ...]:
    products: list[Node] = []
    while stack:
        token = stack.pop()
        if token == closing:
            return tuple(products)
        products.append(_parse_decay(stack, token) if token in CLOSING else _parse_leaf(token))
    if closing:
        raise ValueError(f"a closing '{closing}' is missing")
    return tuple(products)


def _parse_decay(stack: list[str], opening: str) -> Decay:
    if len(stack) < 2 or stack[-2] != "->":
        raise ValueError(f"'{opening}' must start a decay, such as (W -> lep nu)")
    name, _ = stack.pop(), stack.pop()
    if name not in RESONANCES and not name.isdecimal():
        raise ValueError(f"'{name}' is no resonance; use a PDG code or {', '.join(RESONANCES)}")
    products = _parse_products(stack, CLOSING[opening])
    if len(products) < 2:
        raise ValueError(f"{name} must decay to at least two particles")
    return Decay(name, RESONANCES.get(name) or int(name), products)


def _parse_leaf(token: str) -> Leaf:
    named = re.fullmatch(r"([a-z]+)([0-9_]\w*)?", token, flags=re.ASCII)
    if named is None or named[1] not in LEAF_KINDS:
        raise ValueError(
            f"'{token}' is no role; a role is one of {', '.join(LEAF_KINDS)}, with any number or "
            "_suffix, and a decay is in brackets"
        )
    return Leaf(token, named[1])


class DecayTrees:
    """The alternative trees of a process. Roles are numbered in the order of the first."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = tuple(texts)
        self.trees = tuple(parse_tree(text) for text in texts)
        first = leaves(self.trees[0])
        if any(set(leaves(tree)) != set(first) for tree in self.trees):
            raise ValueError("alternative decay trees must have the same roles")
        self.roles = tuple(leaf.role for leaf in first)
        self.seen_as = tuple(LEAF_KINDS[leaf.kind][0] for leaf in first)

    def __str__(self) -> str:
        return " or ".join(self.texts)

    def roles_seen_as(self, *objects: str) -> list[int]:
        return [index for index, seen in enumerate(self.seen_as) if seen in objects]

    @cached_property
    def label_matrices(self) -> list[list[list[int]]]:
        """Per tree, the number of decay vertices on the path between each two roles."""
        return [
            [[_vertices_between(paths[a], paths[b]) for b in self.roles] for a in self.roles]
            for paths in map(_paths, self.trees)
        ]

    @cached_property
    def symmetries(self) -> list[list[list[int]]]:
        """Per tree, the renumberings of the roles that leave it unchanged."""
        found = []
        for tree in self.trees:
            written = next(_orders(tree))
            mappings = (dict(zip(written, order, strict=True)) for order in _orders(tree))
            found.append([[self.roles.index(to[role]) for role in self.roles] for to in mappings])
        return found

    @property
    def role_swaps(self) -> set[frozenset[frozenset[tuple[str, str]]]]:
        """Each tree's symmetries by role name, to compare between processes."""
        return {
            frozenset(
                frozenset((role, self.roles[n]) for role, n in zip(self.roles, order, strict=True))
                for order in symmetries
            )
            for symmetries in self.symmetries
        }

    @cached_property
    def groups(self) -> list[tuple[str, list[str]]]:
        """The first tree's outermost branches as (parent, roles); parentless roles share one."""
        node = self.trees[0]
        while len(node.products) == 1 and isinstance(node.products[0], Decay):
            node = node.products[0]
        groups = [
            (child.name, [leaf.role for leaf in leaves(child)])
            for child in node.products
            if isinstance(child, Decay)
        ]
        bare = [child.role for child in node.products if isinstance(child, Leaf)]
        return [*groups, (node.name, bare)] if bare else groups


def trees_of(texts: Sequence[str]) -> DecayTrees | None:
    """None for a process that declares no tree."""
    return DecayTrees(texts) if texts else None


def anonymous(tree: Decay) -> str:
    """The tree as text with numbered roles, the same whatever a user calls them."""
    numbers = {kind: count() for kind in LEAF_KINDS}

    def text(node: Node) -> str:
        if isinstance(node, Leaf):
            return f"{node.kind}{next(numbers[node.kind])}"
        return f"({node.pid} -> {' '.join(map(text, node.products))})"

    return " ".join(map(text, tree.products))


def _paths(node: Node, above: tuple[int, ...] = ()) -> dict[str, tuple[int, ...]]:
    """For each role, which product to follow at each vertex."""
    if isinstance(node, Leaf):
        return {node.role: above}
    return {
        role: path
        for index, child in enumerate(node.products)
        for role, path in _paths(child, (*above, index)).items()
    }


def _vertices_between(a: tuple[int, ...], b: tuple[int, ...]) -> int:
    if a == b:
        return 0
    shared = next(depth for depth, (x, y) in enumerate(zip(a, b, strict=False)) if x != y)
    return len(a) + len(b) - 2 * shared - 1


def shape(node: Node) -> str:
    """The same text for branches that differ only in the names of their roles."""
    if isinstance(node, Leaf):
        return node.kind
    return f"({node.pid} {' '.join(sorted(map(shape, node.products)))})"


def _orders(node: Node) -> Iterator[list[str]]:
    """The roles below `node` by shape, in each order that swaps only branches of the same shape."""
    if isinstance(node, Leaf):
        yield [node.role]
        return
    alike = (list(group) for _, group in groupby(sorted(node.products, key=shape), key=shape))
    for groups in product(*map(permutations, alike)):
        for parts in product(*(_orders(child) for group in groups for child in group)):
            yield [role for part in parts for role in part]
