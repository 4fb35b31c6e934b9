foreach(database sqlite postgresql mysql)
  samovar_script(api_${database} api_test.py ${database})
endforeach()
samovar_script(api_server server_test.py)
