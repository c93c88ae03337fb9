"""Checks that each folder includes only the folders that it may. docs/architecture.md explains the order."""

import re
import sys
from pathlib import Path

LAYERS = [
    ["tickscope"],
    ["base"],
    ["model"],
    ["amdgpu"],
    ["att", "kdebug", "aie"],
    ["open"],
    ["analysis"],
    ["export"],
    ["query"],
    ["serve"],
]
ALLOWED = {
    folder: {folder, *(lower for below in LAYERS[:level] for lower in below)}
    for level, folders in enumerate(LAYERS)
    for folder in folders
}
ALLOWED["kdebug"] -= {"amdgpu"}
ALLOWED["aie"] -= {"amdgpu"}
# The program reads traces through the public API alone.
ALLOWED["cli"] = {"cli", "tickscope", "base", "serve"}
ALLOWED["xrt"] = {"xrt", "tickscope", "base", "aie"}


def violations(root: Path) -> list[str]:
    found = []
    for path in sorted(path for top in ("include", "src", "plugins") for path in root.glob(f"{top}/*/**/*.[ch]*")):
        name = path.relative_to(root)
        folder = name.parts[1]
        if folder not in ALLOWED:
            found.append(f"{name}: its folder has no place in the layers")
            continue
        for quote, included in re.findall(r'^\s*#\s*include\s*(["<])([^/">]+)/', path.read_text(), re.MULTILINE):
            if included not in ALLOWED[folder] and (quote == '"' or included in ALLOWED):
                found.append(f"{name}: {folder}/ may not include {included}/")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(sys.argv[1] if len(sys.argv) > 1 else "."))) or None)
