# The same tests run on each database.
samovar_tests(store samovar_store)
add_test(NAME store_on_servers COMMAND python3 -B ${PROJECT_SOURCE_DIR}/tests/support/databases.py $<TARGET_FILE:store_tests>)
set_tests_properties(store_on_servers PROPERTIES TIMEOUT 900)
