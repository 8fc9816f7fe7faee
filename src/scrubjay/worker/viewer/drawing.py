"""What is within two hops of a record or an entity, as a tree that grows to the right."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from scrubjay import fence
from scrubjay.memory.links import Step
from scrubjay.record import Record

MAX_NODES = 40
WIDTH, HEIGHT, COLUMN, ROW, LINE_CHARS = 210, 62, 350, 76, 27


@dataclass
class Node:
    text: str
    kind: str
    address: dict[str, str]
    relation: str = ""
    is_outward: bool = True
    """Whether its link runs from its parent to it."""
    is_outdated: bool = False
    children: list["Node"] = field(default_factory=list)
    x: float = 0
    y: float = 0

    @property
    def lines(self) -> list[str]:
        # A Chinese or Japanese character is about twice as wide as a letter.
        is_wide = any(each >= "\u2e80" for each in self.text[: 2 * LINE_CHARS])
        return textwrap.wrap(self.text, LINE_CHARS // (1 + is_wide), max_lines=2, placeholder="…")

    def all(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.all()


@dataclass(frozen=True)
class Drawing:
    root: Node
    width: float
    height: float
    box: tuple[int, int] = WIDTH, HEIGHT


def of_record(record: Record, steps: Sequence[Step]) -> Node:
    def node(each: Record, relation: str = "", is_outward: bool = True) -> Node:
        return Node(
            fence.preview(each.text, 200),
            each.kind,
            {"id": each.id},
            relation,
            is_outward,
            is_outdated=each.status == "superseded",
        )

    nodes = {record.id: node(record)}
    for step in steps:
        nodes[step.record.id] = node(step.record, step.relation, step.direction == "out")
        nodes[step.via].children.append(nodes[step.record.id])
    return nodes[record.id]


def of_entity(name: str, facts_about: Callable[[str], list[Record]]) -> Node:
    """An entity with two relations to another is drawn twice, so that each fact is."""
    root, drawn = Node(name, "entity", {"q": name}), set[str]()

    def grow(node: Node) -> None:
        for fact in facts_about(node.text):
            if fact.id not in drawn and len(drawn) < MAX_NODES:
                drawn.add(fact.id)
                is_outward = fact.data["subject"].casefold() == node.text.casefold()
                node.text, other = (fact.data[end] for end in ("subject", "object")[:: 1 if is_outward else -1])
                node.children.append(Node(other, "entity", {"q": other}, fact.data["predicate"], is_outward))

    grow(root)
    for child in root.children:
        grow(child)
    return root


def laid_out(root: Node) -> Drawing:
    """Each leaf has a row, and a parent is midway between its children."""

    def place(node: Node, depth: int, row: int) -> int:
        for child in node.children:
            row = place(child, depth + 1, row)
        node.x = depth * COLUMN
        node.y = (node.children[0].y + node.children[-1].y) / 2 if node.children else row * ROW
        return row + (not node.children)

    rows = place(root, 0, 0)
    return Drawing(root, max(node.x for node in root.all()) + WIDTH, (rows - 1) * ROW + HEIGHT)
