# Builds the C examples against an installed Tickscope: cmake -S examples -B build -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.20)
project(TickscopeExamples LANGUAGES C)

find_package(tickscope 0.1 REQUIRED)
foreach(example hot_spots system_calls)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE tickscope::tickscope)
endforeach()
