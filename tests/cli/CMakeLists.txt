file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  string(REPLACE test_ cli_ name ${name})
  add_test(NAME ${name} COMMAND python3 -B ${script})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900
    ENVIRONMENT "SAMOVAR_BIN=${PROJECT_BINARY_DIR}/bin;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support")
endforeach()
