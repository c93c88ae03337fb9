import io
import zipfile
from collections.abc import Iterator

from apple.writer import Recorder, records_chunk, v3
from gpu.writer import random_run


def seeds() -> Iterator[bytes]:
    run = random_run("gfx950", 1, waves=1, length=20)
    contents: list[dict[str, bytes | str]] = [
        {"run/a/1_7_shader_engine_0_1.att": run.content, "run/stats_ui_output_agent_7_dispatch_1.csv": run.listing},
        {"run/": "", "run\\b\\renamed": run.content, "../notes": "text", "__MACOSX/run/._b": "x"},
        {"run/a.ktrace": v3(records_chunk(Recorder().call(5).records))},
        {"run/trace.txt": "00220001\nf0000000\n00000001\n70fefefe\ndc000001\n", "run/build/a.mlir": "module {}"},
    ]
    for files in contents:
        for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            archive = io.BytesIO()
            with zipfile.ZipFile(archive, "w", method) as writer:
                for name, content in files.items():
                    writer.writestr(zipfile.ZipInfo(name), content, method)
            yield archive.getvalue()
