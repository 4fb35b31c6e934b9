samovar_tests(values samovar_engine)
