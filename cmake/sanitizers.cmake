# -DSANITIZE=address or thread, with clang, as ./dev asan, tsan and fuzz give it.

set(checks ${SANITIZE})
if(SANITIZE STREQUAL address)
  # One build serves all three of AddressSanitizer, UndefinedBehaviorSanitizer and the fuzzers.
  set(checks address,undefined,fuzzer-no-link)
endif()
# Optimising checked code doubles the build, so it is kept for the loops over bytes and values.
set(CMAKE_CXX_FLAGS_RELEASE "-O0 -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS -w")
file(GLOB_RECURSE loops engine/value/*.cpp engine/steps/text/*.cpp engine/runtime/sorter.cpp meta/text.cpp meta/xml.cpp)
function(samovar_optimise_loops)
  set_source_files_properties(${loops} DIRECTORY engine meta PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
endfunction()
cmake_language(DEFER CALL samovar_optimise_loops)
add_compile_options(-fsanitize=${checks})
add_link_options(-fsanitize=${checks})

add_library(sanitizer_options OBJECT ${PROJECT_SOURCE_DIR}/tests/sanitizers/options.cpp)
target_compile_definitions(sanitizer_options PRIVATE REPORTS="${PROJECT_BINARY_DIR}/reports")
link_libraries($<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:$<TARGET_OBJECTS:sanitizer_options>>)
