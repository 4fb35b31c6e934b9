samovar_tests(auth samovar_auth)
