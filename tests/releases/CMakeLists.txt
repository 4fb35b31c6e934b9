foreach(database sqlite postgresql mysql)
  add_test(NAME releases_${database} COMMAND python3 -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(releases_${database} PROPERTIES TIMEOUT 600 ENVIRONMENT
    "SAMOVAR_TEST_DATABASE=${database};SAMOVAR_BIN=${PROJECT_BINARY_DIR}/bin;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support")
endforeach()
