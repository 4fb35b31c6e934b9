samovar_scripts(network)
