find_package(nlohmann_json REQUIRED)
find_package(Poco REQUIRED COMPONENTS Net NetSSL)

samovar_sources(sources repository)
add_library(samovar_cli STATIC ${sources} terminal.cpp)
target_link_libraries(samovar_cli PUBLIC samovar_engine)

# pan and kitchen load this only when they need it: it brings OpenSSL, which alone takes longer than a short run.
samovar_sources(sources client)
add_library(samovar_client SHARED ${sources})
target_link_libraries(samovar_client PRIVATE samovar_cli Poco::Net Poco::NetSSL nlohmann_json::nlohmann_json)

samovar_sources(sources kettle)
add_library(samovar_kettle STATIC ${sources})
target_link_libraries(samovar_kettle PUBLIC samovar_cli)

foreach(tool pan kitchen encr)
  add_executable(${tool} ${tool}.cpp)
  target_link_libraries(${tool} PRIVATE samovar_kettle)
  add_custom_command(TARGET ${tool} POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink ${tool} $<TARGET_FILE:${tool}>.sh)
  add_dependencies(programs ${tool})
endforeach()
add_dependencies(pan samovar_client)
add_dependencies(kitchen samovar_client)

samovar_sources(sources program working importing worker commands)
add_executable(samovar samovar.cpp ${sources})
samovar_precompile(samovar)
target_link_libraries(samovar PRIVATE samovar_kettle samovar_client)
add_dependencies(programs samovar)
