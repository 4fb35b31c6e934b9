# Targets for libFuzzer, which ./dev fuzz builds with clang. The usual build only compiles them, so that they keep up.
file(GLOB targets CONFIGURE_DEPENDS *.cpp)
if(NOT FUZZ)
  add_library(fuzz_targets OBJECT ${targets})
  target_link_libraries(fuzz_targets PRIVATE fmt::fmt)
  return()
endif()

add_compile_options(-O1 -g1 -UNDEBUG -D_GLIBCXX_ASSERTIONS -w -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)

# Only the parsers and what they stand on, which builds in a fraction of the engine's time.
set(parts engine/value/*.cpp engine/value/masks/*.cpp engine/modules/module.cpp engine/runtime/variables.cpp
  engine/files/*_source.cpp engine/steps/text/delimited_reader.cpp engine/steps/text/record_scanner.cpp
  engine/steps/json/json_document.cpp engine/steps/json/json_path*.cpp engine/steps/json/json_text.cpp
  engine/expressions/*.cpp engine/text/letter_case.cpp meta/recoder.cpp meta/text.cpp meta/xml.cpp)
list(TRANSFORM parts PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB sources ${parts})
find_package(LibXml2 REQUIRED)
add_library(parsers STATIC ${sources})
target_link_libraries(parsers PUBLIC fmt::fmt LibXml2::LibXml2 cctz gmp pcre2-8 utf8proc)

add_custom_target(fuzzers)
foreach(target ${targets})
  get_filename_component(name ${target} NAME_WE)
  add_executable(fuzz_${name} ${target})
  target_link_libraries(fuzz_${name} PRIVATE parsers)
  add_dependencies(fuzzers fuzz_${name})
endforeach()
