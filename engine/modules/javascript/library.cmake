# Compiles the library into the module, and the names of the Java classes that it imitates into the engine, which
# checks scripts without loading the module. The files share one scope, and each may build on those before it.
set(library_files
  scripts calendar formats local_dates
  java_packages java_strings java_numbers java_dates java_formats java_collections java_codecs java_system
  conversions columns value rows runs
  text_functions date_functions file_functions run_functions xml_literals
  step entry)
list(TRANSFORM library_files REPLACE ".+" "${CMAKE_CURRENT_LIST_DIR}/library/\\0.js")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${library_files})
foreach(file ${library_files})
  file(READ ${file} text)
  string(APPEND library "${text}")
endforeach()
string(REGEX MATCHALL "imitate\\(\"[A-Za-z0-9.]+\"" java_classes "${library}")
list(TRANSFORM java_classes REPLACE "imitate\\(" "")
list(JOIN java_classes ", " java_classes)

file(CONFIGURE OUTPUT script_library.cpp @ONLY CONTENT [[
#include "engine/modules/javascript/library.h"
std::string_view samovar::engine::script_library() {
  return R"library((function (host) { "use strict"; @library@ return enter; }))library";
}
]])
file(CONFIGURE OUTPUT java_classes.cpp @ONLY CONTENT [[
#include "engine/scripts/interpreter.h"
std::span<const std::string_view> samovar::engine::imitated_java_classes() {
  static constexpr std::string_view names[] = {@java_classes@};
  return names;
}
]])
target_sources(samovar_javascript PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/script_library.cpp)
target_sources(samovar_engine PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/java_classes.cpp)
