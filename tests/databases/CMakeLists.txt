samovar_scripts(databases)
