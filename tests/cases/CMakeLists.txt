# Results must not depend on batch size, cores or memory.
set(usual "")
set(single_rows SAMOVAR_BATCH_ROWS=1)
set(cramped SAMOVAR_BATCH_ROWS=3 SAMOVAR_CORES=4 SAMOVAR_MEMORY_MB=1)

file(GLOB cases CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*/case.json)
list(TRANSFORM cases REPLACE "/.*" "" OUTPUT_VARIABLE groups)
list(REMOVE_DUPLICATES groups)
foreach(group ${groups})
  foreach(tuning usual single_rows cramped)
    add_test(NAME cases_${group}_${tuning}
      COMMAND python3 -B run ${group} --timeout 120 --pan $<TARGET_FILE:pan> --kitchen $<TARGET_FILE:kitchen>
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(cases_${group}_${tuning} PROPERTIES ENVIRONMENT "${${tuning}}")
  endforeach()
endforeach()
