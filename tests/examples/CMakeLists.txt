samovar_scripts(examples)
