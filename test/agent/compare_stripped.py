"""Takes pairs of a source and its stripped form, and prints what is wrong with each by Python's own parser."""

import ast
import io
import json
import sys
import tokenize


class Strip(ast.NodeTransformer):
    def __init__(self):
        self.scope = None

    def visit_scope(self, node):
        if ast.get_docstring(node) is not None:
            docstring = node.body.pop(0)
            if not node.body and not isinstance(node, ast.Module):
                node.body = [ast.copy_location(ast.Pass(), docstring)]
        if getattr(node, "returns", None):
            node.returns = unless_on_one_line(node.returns)
        outer, self.scope = self.scope, node
        self.generic_visit(node)
        self.scope = outer
        return node

    visit_Module = visit_ClassDef = visit_FunctionDef = visit_AsyncFunctionDef = visit_scope

    def visit_arg(self, node):
        node.annotation = node.annotation and unless_on_one_line(node.annotation)
        return node

    def visit_AnnAssign(self, node):
        if isinstance(self.scope, ast.ClassDef) or not node.value or unless_on_one_line(node.annotation):
            return node
        return ast.copy_location(ast.Assign([node.target], node.value), node)


def unless_on_one_line(annotation):
    return annotation if annotation.lineno != annotation.end_lineno else None


def line_numbers(tree):
    return [getattr(node, "lineno", 0) for node in ast.walk(tree)]


def fault(source, stripped):
    expected, actual = Strip().visit(ast.parse(source)), ast.parse(stripped)
    if ast.dump(expected) != ast.dump(actual):
        return "the code differs"
    if line_numbers(expected) != line_numbers(actual):
        return "a line has moved"
    tokens = tokenize.generate_tokens(io.StringIO(stripped).readline)
    return "a comment is left" if any(token.type == tokenize.COMMENT for token in tokens) else None


faults = {name: fault(*pair) for name, pair in json.load(sys.stdin).items()}
print(json.dumps({name: found for name, found in faults.items() if found}))
