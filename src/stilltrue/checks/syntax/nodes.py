"""What one node of a syntax tree defines: its names, its kind, its value and what is around it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from stilltrue.checks.syntax import grammars, literals
from stilltrue.checks.syntax.literals import text_of
from stilltrue.checks.syntax.model import Kind

_REQUIRE = re.compile(r"(?:require|await import)\(")


def ancestors(node: Node) -> Iterator[Node]:
    while parent := node.parent:
        yield (node := parent)


def names(node: Node) -> list[Node]:
    """The names that a node defines. Most define none."""
    if node.type in grammars.LISTS:
        return [
            name for part in node.named_children if part.type not in grammars.KINDS for name in _bound(part)
        ]
    if node.type not in grammars.KINDS or node.parent is None or is_import(node):
        return []
    if node.type in grammars.NEED_BODY and not node.child_by_field_name("body"):
        return []
    if (operator := node.child_by_field_name("operator")) and operator.type != "=":
        return []
    if node.type in grammars.NEED_VALUE and node.named_child_count < 2:
        return []
    return [name for target in _targets(node) for name in _bound(target)]


def name_text(name: Node) -> str:
    return literals.string(name) or text_of(name).lstrip("#@:")


def is_import(node: Node) -> bool:
    if node.type == "export_statement":
        return node.child_by_field_name("source") is not None
    if node.type == "variable_declarator" and (value := node.child_by_field_name("value")):
        return bool(_REQUIRE.match(text_of(value)))
    return node.type in grammars.IMPORTS and node.named_child_count > 0


def value(node: Node, name: Node) -> Node | None:
    """The expression that a definition gives to one of its names."""
    if grammars.KINDS.get(node.type) in (None, Kind.FUNCTION, Kind.TYPE):
        return None
    found = next(filter(None, map(node.child_by_field_name, grammars.VALUE_FIELDS)), None)
    if found is None:
        has_sign = any(child.type in ("=", "=>", "equals_value_clause") for child in node.children)
        found = node.named_children[-1] if has_sign or node.type == "keyed_element" else None
    own = names(node)
    if found and len(own) > 1:
        is_paired = found.type == "expression_list" and found.named_child_count == len(own)
        return found.named_children[own.index(name)] if is_paired else node
    return found


def kind(node: Node, name: Node) -> Kind:
    listed = grammars.KINDS.get(node.type) or grammars.LISTS[node.type]
    if listed not in (Kind.VARIABLE, Kind.FIELD):
        return listed
    annotation = node.child_by_field_name("type")
    given = value(node, name) or (annotation and annotation.children and annotation.children[-1])
    if (given and given.type in grammars.LAMBDAS) or (name.parent or name).type == "function_declarator":
        return Kind.FUNCTION
    if listed == Kind.FIELD or _qualifier(name):
        return Kind.VARIABLE if has_modifier(node, name, "static") else Kind.FIELD
    for outer in ancestors(node):
        if outer.type in grammars.LAMBDAS or grammars.KINDS.get(outer.type) == Kind.FUNCTION:
            return Kind.LOCAL
        if grammars.KINDS.get(outer.type) == Kind.TYPE and outer.parent:
            is_constant = name.type == "constant" or has_modifier(node, name, "static", "const")
            return Kind.VARIABLE if is_constant else Kind.FIELD
    return Kind.VARIABLE


def has_modifier(node: Node, name: Node, *words: str) -> bool:
    """Whether one of the words opens the declaration, of which a node may be only a part."""
    for outer in (node, *ancestors(node)):
        if outer.type in grammars.LISTS or (outer != node and (names(outer) or outer.type.endswith("body"))):
            break
        if outer.parent is None or (outer != node and outer.start_point[0] < node.start_point[0] - 1):
            break
        opening = [child for child in outer.children if child.end_byte <= name.start_byte]
        marks = [child for child in opening if not child.is_named or "modifier" in child.type]
        if any(word in words for mark in marks for word in re.findall(r"\w+", text_of(mark))):
            return True
    return False


def parents(node: Node, name: Node) -> tuple[str, ...]:
    found = [_qualifier(name), _receiver(node, name)]
    for outer in ancestors(node):
        if outer.type not in grammars.LISTS:
            for own in (own for own in names(outer)[:1] if own != name):
                found += [name_text(own), _qualifier(own)]
            found.append(_receiver(outer, name))
    return tuple(owner for owner in reversed(found) if owner not in ("", "self", "this"))


def _targets(node: Node) -> list[Node]:
    """The parts of a definition that hold its names."""
    for field in grammars.NAME_FIELDS:
        if found := node.children_by_field_name(field):
            # Swift's grammar also files a definition's types under "name".
            return [part for part in found if part.is_named and not part.type.endswith("_type")]
    if node.type in ("field_declaration", "function_expression", "class", "parameter_declaration"):
        return []  # it has no name, or leaves that to a part
    return [part for part in node.named_children if _bound(part)][:1]


def _bound(target: Node) -> list[Node]:
    """The names in the target of a definition, such as `a, self.b` or `*handler(void)`."""
    parts = target.named_children
    if target.type in grammars.KINDS or "comment" in target.type or "modifier" in target.type:
        return []
    if target.type in grammars.STRINGS:
        return [target] if literals.string(target) else []
    if not parts:
        return [target] if re.match(r"[^\W\d]|[#@$:]\w", text_of(target)) else []
    if inner := target.child_by_field_name("declarator"):
        return _bound(inner)
    if target.type in grammars.PATTERNS:
        return [name for part in parts for name in _bound(part)]
    if target.type in grammars.QUALIFIED:
        is_computed = target.type.startswith("subscript") and parts[-1].type not in grammars.STRINGS
        return [] if is_computed else _bound(parts[-1])
    return _bound(parts[0]) if target.type in grammars.HEADED else []


def _qualifier(name: Node) -> str:
    """The `Cart` of `Cart::total` or `shop.Cart.total`."""
    if name.parent and name.parent.type in grammars.QUALIFIED:
        return "".join(re.findall(r"\w+", text_of(name.parent.named_children[0]))[-1:])
    return ""


def _receiver(node: Node, name: Node) -> str:
    """The type of a method that is written outside it: Go's receiver, Rust's `impl`, an extension."""
    owner = None
    if node.type == "impl_item":
        owner = node.child_by_field_name("type")
    elif receiver := node.type == "method_declaration" and node.child_by_field_name("receiver"):
        owner = next((part.child_by_field_name("type") for part in receiver.named_children), None)
    elif node.type in ("function_declaration", "class_declaration"):
        own = node.child_by_field_name("name") or name
        before = (part for part in node.named_children if part.start_byte <= own.start_byte)
        owner = next((part for part in before if part.type == "user_type"), None)
    return "".join(re.findall(r"\w+", text_of(owner).partition("<")[0].split("::")[-1])[:1]) if owner else ""
