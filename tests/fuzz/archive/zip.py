import io
import zipfile
from collections.abc import Iterator

from apple.support import trace_of
from apple.writer import Recorder
from gpu.capture import stats_csv, stream


def seeds() -> Iterator[bytes]:
    contents = [
        {"run/a/1_7_shader_engine_0_1.att": stream(), "run/stats_ui_output_agent_7_dispatch_1.csv": stats_csv()},
        {"run/": "", "run\\b\\renamed": stream(), "../notes": "text", "__MACOSX/run/._b": "x"},
        {"run/a.ktrace": trace_of(Recorder().call(5))},
        {"run/trace.txt": "00220001\nf0000000\n00000001\n70fefefe\ndc000001\n", "run/build/a.mlir": "module {}"},
    ]
    for files in contents:
        for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            archive = io.BytesIO()
            with zipfile.ZipFile(archive, "w", method) as writer:
                for name, content in files.items():
                    writer.writestr(zipfile.ZipInfo(name), content, method)
            yield archive.getvalue()
