"""The XML of `xctrace export --xpath`."""

from collections.abc import Callable, Hashable
from pathlib import PurePosixPath
from typing import Any
from xml.sax.saxutils import escape, quoteattr

from .images import Image, Place
from .stores import DEVICE_ID
from .tables import Process, RecordedThread, Run, Stack, Table, Type, address_of


class Elements:
    """The first of equal values has an id, and the later ones refer to that."""

    def __init__(self) -> None:
        self.ids: dict[tuple[str, Hashable], int] = {}

    def element(self, tag: str, key: Hashable, content: Callable[[], str], attributes: dict[str, Any]) -> str:
        if (tag, key) in self.ids:
            return f'<{tag} ref="{self.ids[tag, key]}"/>'
        number = self.ids[tag, key] = len(self.ids) + 1
        written = "".join(f" {name}={quoteattr(str(value))}" for name, value in attributes.items())
        return f'<{tag} id="{number}"{written}>{content()}</{tag}>'

    def plain(self, tag: str, value: Any) -> str:
        return self.element(tag, value, lambda: escape(str(value), {"\r": "&#13;"}), {"fmt": value})

    def process(self, process: Process) -> str:
        def content() -> str:
            return self.plain("pid", process.pid) + self.plain("device-session", DEVICE_ID)

        return self.element("process", process, content, {"fmt": f"{process.name} ({process.pid})"})

    def thread(self, thread: RecordedThread) -> str:
        def content() -> str:
            return self.plain("tid", thread.tid) + self.process(thread.process)

        shown = f"{thread.name} {thread.tid:#x} ({thread.process.name}, pid: {thread.process.pid})"
        return self.element("thread", thread, content, {"fmt": shown})

    def binary(self, image: Image) -> str:
        attributes = {"name": PurePosixPath(image.path).name, "UUID": str(image.uuid).upper(), "path": image.path}
        return self.element("binary", image, str, attributes | {"load-addr": hex(image.start)})

    def frame(self, frame: Place | int) -> str:
        """It has no inlined functions."""

        def content() -> str:
            if isinstance(frame, int):
                return ""
            _, file, line = frame.lines[0]
            source = f'<source line="{line}">{self.plain("path", file)}</source>' if file else ""
            return self.binary(frame.image) + source

        name = hex(frame) if isinstance(frame, int) else frame.lines[0].function
        return self.element("frame", frame, content, {"name": name, "addr": hex(address_of(frame))})

    def backtrace(self, stack: Stack) -> str:
        return self.element("backtrace", tuple(stack), lambda: "".join(map(self.frame, stack)), {})

    def callstack(self, stack: Stack) -> str:
        def content() -> str:
            pc, *returns = map(address_of, stack)
            return self.plain("text-addresses", " ".join(map(str, [*returns, 0]))) + self.plain("text-address", pc)

        return self.element("kperf-bt", tuple(stack), content, {})

    def cell(self, kind: Type, value: Any) -> str:
        if value is None:
            return "<sentinel/>"
        match kind.form:
            case "thread":
                return self.thread(value)
            case "process":
                return self.process(value)
            case "backtrace":
                return self.backtrace(value)
            case "tagged backtrace":
                return self.element(kind.in_xml, tuple(value), lambda: self.backtrace(value), {})
            case "callstack":
                return self.callstack(value)
        return self.plain(kind.in_xml, value)


def schema_of(table: Table) -> str:
    columns = "".join(
        f"<col><mnemonic>{escape(column.name)}</mnemonic><engineering-type>{column.type.in_xml}</engineering-type></col>"
        for column in table.columns
    )
    return f"<schema name={quoteattr(table.name)}>{columns}</schema>"


def xctrace_xml(*runs: Run) -> str:
    """The format has no place for the machine, so only a comment can say that the data is made up."""
    elements = Elements()
    lines = ['<?xml version="1.0"?>', "<!-- Synthetic (made-up data) -->", "<trace-query-result>"]
    for run in runs:
        for number, table in enumerate(run.tables, 1):
            lines.append(f"<node xpath='//trace-toc[1]/run[{run.number}]/data[1]/table[{number}]'>{schema_of(table)}")
            for row in table.rows:
                cells = (elements.cell(column.type, value) for column, value in zip(table.columns, row, strict=True))
                lines.append(f"<row>{''.join(cells)}</row>")
            lines.append("</node>")
    return "\n".join([*lines, "</trace-query-result>", ""])
