"""Cuts a program down for as long as it keeps failing."""
import ast
from collections.abc import Callable, Iterator, Sequence


def simpler(node: ast.AST) -> Iterator[Sequence[ast.AST]]:
    """What may take its place: nothing, or some of its own parts."""
    if isinstance(node, ast.stmt):
        yield []
        for branch in ("body", "orelse"):
            yield getattr(node, branch, [])
    elif isinstance(node, ast.FormattedValue):
        yield []
    elif isinstance(node, ast.expr):
        yield from ([part] for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr))


def changes(parent: ast.AST) -> Iterator[None]:
    """Makes each change to the tree in turn, and takes it back before the next."""
    for name, old in list(ast.iter_fields(parent)):
        children = old if isinstance(old, list) else [old]
        for index, child in enumerate(children):
            if not isinstance(child, ast.AST):
                continue
            for parts in simpler(child) if name != "format_spec" else []:
                setattr(parent, name, [*old[:index], *parts, *old[index + 1:]] if isinstance(old, list) else parts[0])
                yield
                setattr(parent, name, old)
            yield from changes(child)


def reduce(source: str, fails: Callable[[str], bool]) -> str:
    tree = ast.parse(source)
    while any(fails(ast.unparse(tree)) for _ in changes(tree)):
        pass
    return ast.unparse(tree)
