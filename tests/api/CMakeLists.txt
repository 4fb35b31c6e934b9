foreach(database sqlite postgresql mysql)
  add_test(NAME api_${database} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/api_test.py ${database})
endforeach()
add_test(NAME api_server COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/server_test.py)
set_tests_properties(api_sqlite api_postgresql api_mysql api_server PROPERTIES TIMEOUT 600
  ENVIRONMENT "SAMOVAR_BIN=${PROJECT_BINARY_DIR}/bin;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support")
