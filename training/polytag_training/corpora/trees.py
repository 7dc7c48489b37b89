"""Penn Treebank trees."""

import re
from dataclasses import dataclass, field

_BRACKETS_AND_NAMES = re.compile(r"[()]|[^\s()]+")


@dataclass
class Tree:
    label: str
    children: list[Tree] = field(default_factory=list)
    word: str | None = None  # set on a leaf, whose label is its tag
    index: int = 0  # a leaf's place in the sentence

    def leaves(self) -> list[Tree]:
        if self.word is not None:
            return [self]
        return [leaf for child in self.children for leaf in child.leaves()]


def parse_trees(text: str) -> list[Tree]:
    """Read bracketed trees, without their traces and function tags."""
    stack = [Tree("")]
    previous = ""
    for item in _BRACKETS_AND_NAMES.findall(text):
        if item == "(":
            stack.append(Tree(""))
        elif item == ")":
            tree = stack.pop()
            if tree.word is None:
                tree.label = re.split("[-=]", tree.label)[0]
            if tree.label != "-NONE-" and (tree.children or tree.word):
                stack[-1].children.append(tree)
        elif previous == "(":
            stack[-1].label = item
        else:
            stack[-1].word = item
        previous = item
    for tree in stack[0].children:
        for index, leaf in enumerate(tree.leaves()):
            leaf.index = index
    return stack[0].children
