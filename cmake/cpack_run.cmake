# Read by cpack as it runs. It would warn that the disassembler is left out of the package's list of public libraries,
# which is as it should be.
set(CMAKE_SUPPRESS_DEVELOPER_WARNINGS ON CACHE INTERNAL "")
