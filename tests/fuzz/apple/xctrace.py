import re
from collections.abc import Iterator
from dataclasses import replace

from apple.writer.xctrace import xctrace_xml

from .runs import runs


def seeds() -> Iterator[bytes]:
    for run in runs():
        yield xctrace_xml(replace(run, tables=[each for each in run.tables if each.name != "odd"])).encode()
    run = runs()[1]
    text = xctrace_xml(run, replace(run, number=2))
    first, separator, rest = text.partition("</schema>")
    yield (first + separator + re.sub("<schema.*</schema>", "", rest)).encode()
    yield text.replace("os-log", "os-signpost").encode("utf-16")
