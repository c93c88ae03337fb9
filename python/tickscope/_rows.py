"""The library's JSON documents as flat rows, which pandas takes as they are."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

from ._arguments import Row


def document(pieces: Iterable[bytes]) -> Any:
    return json.loads(b"".join(pieces).decode("utf-8", "surrogateescape"))


def flattened(members: Row, prefix: str = "") -> Row:
    row: Row = {}
    for name, value in members.items():
        row.update(flattened(value, f"{prefix}{name}_") if isinstance(value, dict) else {prefix + name: value})
    return row


def of_dispatches(report: Row, member: str) -> list[Row]:
    return [
        {name: dispatch[name] for name in ("dispatch", "process", "kernel", "synthetic")} | with_line(flattened(row))
        for dispatch in report["dispatches"]
        for row in dispatch[member]
    ]


def with_line(row: Row) -> Row:
    """Adds the innermost frame's file and line."""
    if not isinstance(row.get("source"), list):
        return row
    frame = row["source"][0] if row["source"] else {}
    return row | {"file": frame.get("file"), "line": frame.get("line")}


def of_diff(report: Row) -> list[Row]:
    return [
        {"kernel": pair["after"]["kernel"], "synthetic": pair["before"]["synthetic"] or pair["after"]["synthetic"]}
        | pair
        for pair in report["kernels"]
    ]


def of_activity(report: Row, member: str) -> list[Row]:
    return [{"synthetic": report["synthetic"]} | flattened(row) for row in report[member]]


def of_programs(report: Row, member: str) -> list[Row]:
    return [
        {"program": number, "kernel": program["kernel"], "synthetic": report["synthetic"]} | flattened(row)
        for number, program in enumerate(report["programs"])
        for row in program[member]
    ]


def overall(diff: Row) -> Row:
    members = {f"overall_{name}": diff[name] for name in ("verdict", "time_change_percent", "time_noise_percent")}
    return members | {"synthetic": any(version["synthetic"] for version in diff["versions"])}


def of_profile_diff(report: Row) -> list[Row]:
    return [flattened(row) | overall(report) | {"unit": report["unit"]} for row in report["functions"]]


def of_npu_diff(report: Row) -> list[Row]:
    if "cores" in report:
        return [flattened(core) | overall(report) for core in report["cores"]]
    return [
        {"program": number, "kernel": program["kernel"]} | flattened(layer) | overall(report)
        for number, program in enumerate(report["programs"])
        for layer in program["layers"]
    ]


def of_versions(report: Row) -> list[Row]:
    return [flattened(version) for kernel in report["kernels"] for version in kernel["versions"]]


def of_layers(report: Row) -> list[Row]:
    """With the names of `tickscope aie report --format csv`."""
    caveats = {name: report[name] for name in ("assumed_clock_mhz", "assumed_stream_bits", "synthetic", "guessed")}
    rows = []
    for number, program in enumerate(report["programs"]):
        run = report["runs"][program["runs"][0]]["name"] if len(program["runs"]) == 1 else None
        for index, layer in enumerate(program["layers"]):
            place = {"program": number, "kernel": program["kernel"], "run": run, "layer": index}
            measured = {name: value for name, value in flattened(layer).items() if value is not None}
            rows.append(place | measured | caveats)
    return rows
