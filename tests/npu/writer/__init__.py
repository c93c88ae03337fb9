"""Writes synthetic NPU inputs: control-code ELFs, and the results that a run of them would leave."""

from .elf import Instance, Kind, Step, build_elf, layers
from .results import Sample, fill, result_name, to_json, to_python

__all__ = ["Instance", "Kind", "Sample", "Step", "build_elf", "fill", "layers", "result_name", "to_json", "to_python"]
