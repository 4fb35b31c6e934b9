samovar_tests(values samovar_engine)

add_test(NAME values_steps COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_steps.py)
set_tests_properties(values_steps PROPERTIES TIMEOUT 900
  ENVIRONMENT "SAMOVAR_BIN=${PROJECT_BINARY_DIR}/bin;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")
