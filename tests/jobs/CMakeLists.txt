samovar_tests(jobs samovar_engine)
