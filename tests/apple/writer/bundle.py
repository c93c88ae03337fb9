"""Instruments bundles, as a mapping from paths to contents that is saved as a folder or zipped."""

import io
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .images import FUNCTION_BYTES, Image, signature, symbols_archive
from .keyed import Members, keyed_archive, unnamed
from .stores import BLOCK_BYTES, DEVICE_ID, Store, Values
from .tables import Process, Run, table

START_TIME = 1_700_000_000 * 10**9
# A real bundle has these too, and no export may.
DEVICE_NAME, ENVIRONMENT = "A made-up person's Mac", {"API_TOKEN": "made-up-secret"}


def old_symbols(image: Image) -> list[Members]:
    """Up to Xcode 11, form.template names each sampled address, and knows of no inlining."""
    symbols = []
    for name, offset in image.offsets().items():
        places = image.functions[name]
        pairs = [number for place in places for number in (place.address, place.lines[0].line)]
        owner = unnamed(Path(image.path).name, image.path)
        extent = (image.start + offset, FUNCTION_BYTES)
        symbols.append(unnamed(name, places[0].lines[0].file, owner, 0, len(places), *pairs, *extent))
    return symbols


def process_data(process: Process) -> Members:
    return Members(_pid=process.pid, displayName=process.name, _environment=ENVIRONMENT)


def run_data(run: Run, xcode: int) -> dict[str, Any]:
    data: dict[str, Any] = {
        "startTime": START_TIME,
        "runningTime": run.duration,
        "processDatas": [process_data(process) for process in run.processes()],
        "target": process_data(run.target) if run.target else None,
        "device": Members(_name=DEVICE_NAME, _identifier=DEVICE_ID),
    }
    if xcode > 11:
        data["runInfo"] = Members(
            _instrumentVersion=f"{xcode}.0",
            _templateName="Time Profiler",
            _targetModel=run.model,
            _targetPlatform="macOS",
            _targetOperatingSystem="15.0",
            _targetName=DEVICE_NAME,
        )
        return data
    data["recordingInfoSummary"] = [
        f"Target Name: {DEVICE_NAME}",
        f"Target Model: {run.model}",
        "Target macOS: 15.0",
        "Template Name: Time Profiler",
        f"Instruments: {xcode}.0",
    ]
    symbols = [symbol for image in run.images for symbol in old_symbols(image)]
    entries: list[Any] = [len(run.processes())]
    for pid, _ in run.processes():
        signatures = (signature(0, run.kernel_images), signature(pid, run.images))
        entries += [pid, unnamed(0, *signatures, 0, len(symbols), *symbols)]
    return data | {"symbolsByPid": unnamed(*entries)}


def form_template(runs: Sequence[Run], xcode: int) -> bytes:
    top: dict[str, Any] = {"com.apple.xray.run.data": unnamed(None, {run.number: run_data(run, xcode) for run in runs})}
    if xcode > 11:
        top["com.apple.xray.symbolstore.kern.signatures"] = {
            run.number: signature(0, run.kernel_images) for run in runs
        }
        top["com.apple.xray.symbolstoremanager.symbolstores"] = {
            run.number: {
                f"{DEVICE_ID}.{pid}": Members({"com.apple.xray.symbolstore.signature": signature(pid, run.images)})
                for pid, _ in run.processes()
            }
            for run in runs
        }
    return keyed_archive(top)


def core_files(run: Run, xcode: int, block_bytes: int) -> dict[str, bytes]:
    """The names of the threads make one more table."""
    named = [(0, thread, thread.name, thread.is_main) for thread in run.values_of("thread") if thread.name]
    values, files = Values(xcode), {}
    for number, each in enumerate([*run.tables, table("thread-info", named)]):
        for name, content in Store(each, xcode).files(values).items():
            files[f"stores/indexed-store-{number}/{name}"] = content
    return files | {f"uniquing/{name}": content for name, content in values.files(block_bytes).items()}


def bundle(*runs: Run, xcode: int = 16, compressed: bool = True, block_bytes: int = BLOCK_BYTES) -> dict[str, bytes]:
    """Xcode 8 has no descriptors, up to 10 a stack names no process, and from 12 on symbols are in archives."""
    files = {"form.template": form_template(runs, xcode)}
    for run in runs:
        for name, content in core_files(run, xcode, block_bytes).items():
            files[f"corespace/run{run.number}/core/{name}"] = zlib.compress(content) if compressed else content
        for image in [*run.images, *run.kernel_images] if xcode > 11 else ():
            archive = symbols_archive(image, version=7 if xcode >= 16 else 1)
            files[f"symbols/stores/{str(image.uuid).upper()}.symbolsarchive"] = archive
    return files


def save_folder(path: Path, files: Mapping[str, bytes]) -> Path:
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content)
    return path


def zipped(files: Mapping[str, bytes], folder: str = "synthetic.trace/", method: int = zipfile.ZIP_DEFLATED) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(folder + name), content, method)
    return data.getvalue()
