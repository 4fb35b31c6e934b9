samovar_tests(values samovar_engine)
samovar_scripts(values)
