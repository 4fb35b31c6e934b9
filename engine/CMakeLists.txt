pkg_check_modules(gmp REQUIRED IMPORTED_TARGET gmp)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)
pkg_check_modules(lz4 REQUIRED IMPORTED_TARGET liblz4)
pkg_check_modules(minizip REQUIRED IMPORTED_TARGET minizip)
find_library(cctz cctz REQUIRED)
find_package(ZLIB REQUIRED)

samovar_sources(sources .)
list(FILTER sources EXCLUDE REGEX "/modules/[^/]+/[^/]+$")
add_library(samovar_engine SHARED ${sources})
samovar_precompile(samovar_engine)
target_link_libraries(samovar_engine
  PUBLIC samovar_meta Threads::Threads
  PRIVATE PkgConfig::gmp PkgConfig::lz4 PkgConfig::minizip PkgConfig::pcre2 PkgConfig::utf8proc ${cctz} ZLIB::ZLIB)

# A folder of modules/, with the libraries that it alone links. Whatever links the engine has it built.
function(samovar_module name)
  samovar_sources(sources modules/${name})
  add_library(samovar_${name} MODULE ${sources})
  target_link_libraries(samovar_${name} PRIVATE ${ARGN})
  add_dependencies(samovar_engine samovar_${name})
endfunction()

# Loads a plugin for whoever must not, or not yet. The engine finds it beside itself.
add_executable(samovar_probe modules/probe/probe.cpp)
set_target_properties(samovar_probe PROPERTIES
  OUTPUT_NAME plugin-probe RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
target_link_libraries(samovar_probe PRIVATE samovar_engine)
add_dependencies(programs samovar_probe)

pkg_check_modules(icu REQUIRED IMPORTED_TARGET icu-i18n icu-uc)
samovar_module(locales PkgConfig::icu fmt::fmt)
set_source_files_properties(runtime/version.cpp PROPERTIES COMPILE_DEFINITIONS SAMOVAR_VERSION="${PROJECT_VERSION}")

find_package(OpenSSL REQUIRED)
samovar_module(digests OpenSSL::Crypto)

find_package(CURL REQUIRED)
find_library(proton qpid-proton REQUIRED)
samovar_module(network CURL::libcurl OpenSSL::Crypto ${proton} fmt::fmt)

find_package(LibXml2 REQUIRED)
target_link_libraries(samovar_engine PRIVATE LibXml2::LibXml2)

pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq)
pkg_check_modules(libmariadb REQUIRED IMPORTED_TARGET libmariadb)
pkg_check_modules(libsqlite REQUIRED IMPORTED_TARGET sqlite3)
samovar_module(postgresql PkgConfig::libpq fmt::fmt)
samovar_module(mysql PkgConfig::libmariadb fmt::fmt)
samovar_module(sqlite PkgConfig::libsqlite fmt::fmt)
pkg_check_modules(odbc REQUIRED IMPORTED_TARGET odbc)
samovar_module(odbc PkgConfig::odbc fmt::fmt)

pkg_check_modules(javascriptcore REQUIRED IMPORTED_TARGET javascriptcoregtk-4.1)
samovar_module(javascript PkgConfig::javascriptcore fmt::fmt)
include(modules/javascript/library.cmake)
