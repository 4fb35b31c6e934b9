pkg_check_modules(gmp REQUIRED IMPORTED_TARGET gmp)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)
find_library(cctz cctz REQUIRED)
find_package(ZLIB REQUIRED)

samovar_sources(sources .)
add_library(samovar_engine SHARED ${sources})
target_link_libraries(samovar_engine
  PUBLIC samovar_meta Threads::Threads
  PRIVATE PkgConfig::gmp PkgConfig::pcre2 PkgConfig::utf8proc ${cctz} ZLIB::ZLIB)
