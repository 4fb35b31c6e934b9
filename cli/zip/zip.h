#pragma once

#include <map>
#include <string>

/// Writes a zip file of these members, by name, or throws UserError. kitchen finds this with dlsym, for libzip brings
/// OpenSSL with it.
extern "C" void samovar_write_zip(const std::string& path, const std::map<std::string, std::string>& members);
