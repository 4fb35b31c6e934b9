foreach(database sqlite postgresql mysql)
  samovar_script(endure_${database} ${CMAKE_CURRENT_SOURCE_DIR}/endure.py ${database} --kills 6)
  samovar_script(keeping_${database} suite.py ${database})
endforeach()
