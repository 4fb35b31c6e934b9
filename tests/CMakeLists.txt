find_package(Catch2 2 REQUIRED)

# Tests are compiled without optimisation: it halves their build, and what they test is in the libraries.
add_compile_options(-O0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

samovar_sources(sources support)
add_library(test_support OBJECT ${sources})
target_link_libraries(test_support PUBLIC Catch2::Catch2 samovar_meta)
target_compile_definitions(test_support PUBLIC CATCH_CONFIG_FAST_COMPILE)

# One test program, NAME_tests, from the calling folder's sources. It finds the checkout and the built programs
# through the environment.
function(samovar_tests name)
  samovar_sources(sources .)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE test_support ${ARGN})
  add_test(NAME ${name} COMMAND ${name}_tests)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900
    ENVIRONMENT "SAMOVAR_SOURCE=${PROJECT_SOURCE_DIR};SAMOVAR_BIN=${PROJECT_BINARY_DIR}/bin")
endfunction()

# A test that runs Python with the given arguments, in the calling folder.
function(samovar_script name)
  add_test(NAME ${name} COMMAND python3 -B ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900
    ENVIRONMENT "SAMOVAR_BIN=${PROJECT_BINARY_DIR}/bin;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support;SANITIZE=${SANITIZE}")
endfunction()

# One test, PREFIX_NAME, for each test_NAME.py of the calling folder.
function(samovar_scripts prefix)
  file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
  foreach(script ${scripts})
    get_filename_component(name ${script} NAME_WE)
    string(REGEX REPLACE ^test ${prefix} name ${name})
    samovar_script(${name} ${script})
  endforeach()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
