samovar_tests(formats samovar_engine)
