find_package(OpenSSL 3 REQUIRED)
pkg_check_modules(argon2 REQUIRED IMPORTED_TARGET libargon2)

samovar_sources(sources .)
add_library(samovar_auth STATIC ${sources})
target_link_libraries(samovar_auth PRIVATE fmt::fmt OpenSSL::Crypto PkgConfig::argon2)
