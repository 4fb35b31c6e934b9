samovar_tests(jobs samovar_engine)
samovar_scripts(jobs)
