samovar_scripts(cli)
