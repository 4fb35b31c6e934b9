cmake_minimum_required(VERSION 3.25)
project(Samovar VERSION 0.1.0 LANGUAGES CXX)

include(cmake/rooms.cmake)

# What users run. Each room adds its own programs and modules.
add_custom_target(programs)

# Includes point one way: a room may use only those above it that its own CMakeLists.txt links.
foreach(room meta auth engine repo-server cli)
  file(GLOB present CONFIGURE_DEPENDS ${room}/CMakeLists.txt)
  if(present)
    add_subdirectory(${room})
  endif()
endforeach()

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
