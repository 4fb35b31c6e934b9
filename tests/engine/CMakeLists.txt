samovar_scripts(engine)
