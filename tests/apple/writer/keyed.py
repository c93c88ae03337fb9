"""Keyed archives, as NSKeyedArchiver writes them."""

import plistlib
from typing import Any


class Members(dict[str, Any]):
    """An object of some class. A plain dict is an NSDictionary."""


def unnamed(*values: Any) -> Members:
    return Members({f"${index}": value for index, value in enumerate(values)})


def keyed_archive(top: dict[str, Any]) -> bytes:
    objects: list[Any] = ["$null"]

    def members_of(members: dict[str, Any]) -> dict[str, Any]:
        return {key: value if isinstance(value, int) else refer(value) for key, value in members.items()}

    def refer(value: Any) -> plistlib.UID:
        if value is None:
            return plistlib.UID(0)
        if isinstance(value, Members):
            value = members_of(value)
        elif isinstance(value, dict):
            value = {"NS.keys": list(map(refer, value)), "NS.objects": list(map(refer, value.values()))}
        elif isinstance(value, list):
            value = {"NS.objects": list(map(refer, value))}
        objects.append(value)
        return plistlib.UID(len(objects) - 1)

    archive = {"$archiver": "NSKeyedArchiver", "$version": 100000, "$top": members_of(top), "$objects": objects}
    return plistlib.dumps(archive, fmt=plistlib.FMT_BINARY)
