family_option(npu TICKSCOPE_AIE "Read AMD NPU control code, scripts and results")
if(TICKSCOPE_AIE)
  list(APPEND library_dependencies m)
endif()
