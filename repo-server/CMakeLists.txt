find_package(Poco REQUIRED Foundation Net NetSSL)
find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)
find_library(mysqlcppconn mysqlcppconn REQUIRED)
pkg_check_modules(store_libraries REQUIRED IMPORTED_TARGET libpqxx libzstd sqlite3)

# The migrations are compiled in, in the order of their numbers.
file(GLOB migration_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/schema/migrations/*.sql)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${migration_files})
foreach(file ${migration_files})
  file(READ ${file} sql)
  string(APPEND migrations "R\"sql(${sql})sql\",\n")
endforeach()
file(CONFIGURE OUTPUT migration_scripts.cpp @ONLY CONTENT [[
#include "repo-server/store/sql/migrations.h"
std::vector<std::string_view> samovar::store::migration_scripts() { return {@migrations@}; }
]])

samovar_sources(sources store)
add_library(samovar_store STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/migration_scripts.cpp)
samovar_precompile(samovar_store)
target_compile_definitions(samovar_store PRIVATE PQXX_HAVE_OPTIONAL PUBLIC SAMOVAR_RELEASE="${PROJECT_VERSION}")
target_link_libraries(samovar_store
  PUBLIC samovar_auth samovar_meta Threads::Threads
  PRIVATE PkgConfig::store_libraries ${mysqlcppconn} Poco::Foundation)

samovar_sources(sources api carte runs support)
add_executable(samovar-server invocation.cpp main.cpp serve.cpp ${sources})
samovar_precompile(samovar-server)
add_dependencies(samovar-server samovar)
target_link_libraries(samovar-server PRIVATE samovar_store samovar_engine Poco::Net Poco::NetSSL simdjson::simdjson ZLIB::ZLIB)
add_dependencies(programs samovar-server)
