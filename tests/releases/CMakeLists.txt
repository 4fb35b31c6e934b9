foreach(database sqlite postgresql mysql)
  samovar_script(releases_${database} -m unittest discover)
  set_property(TEST releases_${database} APPEND PROPERTY ENVIRONMENT SAMOVAR_TEST_DATABASE=${database})
endforeach()
