foreach(database sqlite postgresql mysql)
  add_test(NAME endure_${database} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/endure.py ${database} --kills 6)
  add_test(NAME keeping_${database} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/suite.py ${database})
  set_tests_properties(endure_${database} keeping_${database} PROPERTIES TIMEOUT 600
    ENVIRONMENT "SAMOVAR_BIN=${PROJECT_BINARY_DIR}/bin;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support")
endforeach()
