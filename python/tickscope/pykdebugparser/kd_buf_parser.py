"""The bytes that a trace starts with."""

RAW_VERSION2_BYTES = (0x55AA0200).to_bytes(4, "little")
RAW_VERSION3_BYTES = (0x55AA0300).to_bytes(4, "little")
