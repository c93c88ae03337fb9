"""Checks that each folder includes only the folders that it may. docs/architecture.md explains the order.

A family is a folder of src/ that has a family.c. The table in its README.md lists its parts, from the bottom up.
"""

import re
import sys
from pathlib import Path

BELOW_FAMILIES = ["tickscope", "base", "os", "text", "model", "family"]
ABOVE_FAMILIES = ["api", "query", "html", "serve"]
PLUGIN_MAY_BORROW = ["tickscope", "base", "os", "text", "npu/code", "npu/setup"]
# A family knows no format, except that its public functions give its pages as text.
PAGE_TEXT = "formats/page_text.h"
INCLUDE = re.compile(r'^\s*#\s*include\s*(["<])([^">]+/[^">]+)', re.MULTILINE)


def parts_of(family: Path) -> list[str]:
    readme = family / "README.md"
    table = readme.read_text() if readme.exists() else ""
    parts = re.findall(r"^\| `(\w+)/` \|", table, re.MULTILINE)
    return [f"{family.name}/{part}" for part in parts]


def stacked(layers: list[str], below: list[str]) -> dict[str, set[str]]:
    """Lets each layer include itself, the layers before it, and all of `below`."""
    return {layer: {*below, *layers[: place + 1]} for place, layer in enumerate(layers)}


def allowed_includes(root: Path) -> dict[str, set[str]]:
    allowed = stacked([*BELOW_FAMILIES, "formats"], [])
    for family in sorted(source.parent for source in root.glob("src/*/family.c")):
        allowed |= stacked([*parts_of(family), family.name], BELOW_FAMILIES)
    # Above the families, each is known only as a struct trace_family.
    allowed |= stacked(ABOVE_FAMILIES, [*BELOW_FAMILIES, "formats"])
    allowed |= stacked(["cli"], [*BELOW_FAMILIES, "formats", *ABOVE_FAMILIES])
    allowed |= stacked(["xrt"], PLUGIN_MAY_BORROW)
    return allowed


def layer_of(file: Path, allowed: dict[str, set[str]]) -> str:
    """`file` is as an #include names it. Only a family's parts are layers of their own."""
    top = file.parts[0]
    has_parts = any(layer.startswith(f"{top}/") for layer in allowed)
    return "/".join(file.parent.parts[:2]) if has_parts else top


def violations(root: Path) -> list[str]:
    allowed = allowed_includes(root)
    found = []
    for top in ("include", "src", "plugins"):
        for path in sorted(root.glob(f"{top}/*/**/*")):
            if path.suffix not in (".c", ".h", ".cpp"):
                continue
            name = path.relative_to(root)
            layer = layer_of(path.relative_to(root / top), allowed)
            if layer not in allowed:
                found.append(f"{name}: its folder has no place in the layers")
                continue
            for quote, header in INCLUDE.findall(path.read_text()):
                included = layer_of(Path(header), allowed)
                is_ours = quote == '"' or included in allowed
                is_page_text = header == PAGE_TEXT and layer.endswith("/report")
                # A family's own commands, in cli/FAMILY/, may print its reports.
                is_own_report = layer == "cli" and included == f"{path.parent.name}/report"
                if is_ours and included not in allowed[layer] and not is_page_text and not is_own_report:
                    found.append(f"{name}: {layer}/ may not include {included}/")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(sys.argv[1] if len(sys.argv) > 1 else "."))) or None)
