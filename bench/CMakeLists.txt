if(TICKSCOPE_GPU)
  add_executable(decode_speed decode_speed.c amd_decoder.c gpu_floors.c)
  target_link_libraries(decode_speed PRIVATE tickscope_objects)
endif()
