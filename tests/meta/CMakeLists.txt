samovar_tests(meta samovar_meta)
