"""Writes and reads the pages of `export --format html`, with no browser and no WebAssembly."""

import base64
import contextlib
import gzip
import json
import re
import shutil
import zlib
from html.parser import HTMLParser
from pathlib import Path

from support import CORPUS, tickscope

TINY_PAGE = Path(__file__).with_name("tiny_page.html")


class Scripts(HTMLParser):
    """The attributes and text of each script."""

    def __init__(self, text):
        super().__init__()
        self.found = []
        self.is_inside = False
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.is_inside = tag == "script"
        if self.is_inside:
            self.found.append((dict(attributes), []))

    def handle_endtag(self, tag):
        self.is_inside = False

    def handle_data(self, data):
        if self.is_inside:
            self.found[-1][1].append(data)

    def having(self, name, value):
        return ["".join(parts) for attributes, parts in self.found if attributes.get(name) == value]


class Exported:
    def __init__(self, file, err=""):
        self.file = Path(file)
        self.err = err
        scripts = Scripts(self.file.read_text(encoding="utf-8"))
        (manifest,) = scripts.having("id", "manifest")
        self.manifest = json.loads(manifest)
        self.files = {}
        for entry, text in zip(self.manifest["files"], scripts.having("type", "application/gzip"), strict=True):
            content = gzip.decompress(base64.b64decode(text, validate=True))
            assert len(content) == entry["size"] and entry["path"] not in self.files
            self.files[entry["path"]] = content

    @property
    def holds(self):
        return " ".join(self.manifest["holds"])

    def unpack(self, folder):
        """Writes the files below `folder`. Gives the path and the flags that open the trace there."""

        def local(word):
            return f"{folder}{word}" if word.startswith("/files/") else word

        for place, content in self.files.items():
            assert place.startswith("/files/") and ".." not in place.split("/")
            path = Path(local(place))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return Path(local(self.manifest["path"])), [local(word) for word in self.manifest["flags"]]


def run_export(trace, *flags, out, env=None, **options):
    """Exports with a page that has no viewer. The user's own markers stay out, unless `env` names a store."""
    own = {"TICKSCOPE_PAGE": str(TINY_PAGE), "XDG_DATA_HOME": str(TINY_PAGE / "no store")}
    return tickscope("export", trace, "--format", "html", "-o", out, *flags, env=own | (env or {}), **options)


def export_html(trace, *flags, out, **options):
    return Exported(out, run_export(trace, *flags, out=out, **options).err)


def without_folders(text, *roots):
    """Leaves only the last name of each path below one of the roots."""
    for root in roots:
        text = re.sub(re.escape(str(root)) + r'[^\s"]*/(?=[^\s"/])', "", text)
    return text


def reports(path, flags, roots, env=None, commands=("info", "stats", "explain")):
    """The JSON of each command, or its error."""
    found = {}
    for command in commands:
        result = tickscope(*command.split(), path, "--format", "json", *flags, status=(0, 1), env=env)
        text = without_folders(result.out or result.err, *roots)
        found[command] = json.loads(text) if result.out else text
    return found


def check_copy(trace, *flags, folder, left_out=lambda reports: None, env=None, **options):
    """Exports into `folder`, and requires the same reports of the copy. `left_out` removes from the original's what
    the copy is meant to lack. Only the original gets `env`."""
    page = export_html(trace, *flags, out=folder / "page.html", env=env)
    shutil.rmtree(folder / "copy", ignore_errors=True)
    page.path, page.flags = page.unpack(folder / "copy")
    roots = [folder, *([CORPUS] if CORPUS else [])]
    expected = reports(trace, flags, roots, env, **options)
    assert isinstance(next(iter(expected.values())), dict), expected
    left_out(expected)
    assert reports(page.path, page.flags, roots, **options) == expected
    return page


def layers_of(content):
    """The bytes, and all that zlib or gzip hides in them at any depth."""
    yield content
    for start in re.finditer(b"\x78[\x01\x5e\x9c\xda]|\x1f\x8b\x08", content):
        with contextlib.suppress(zlib.error):
            inner = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(memoryview(content)[start.start() :])
            yield from layers_of(inner)


def found_in(contents, secrets):
    """The secrets that any of the contents has, in any encoding of a property list."""
    found = set()
    for layer in (layer for content in contents for layer in layers_of(content)):
        found |= {text for text in secrets for form in ("utf-8", "utf-16-be") if text.encode(form) in layer}
    return found
