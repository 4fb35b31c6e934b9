#pragma once

#include <string>
#include <string_view>

/// Kettle's two ways of writing a password. Anyone can undo them: they protect nothing.
namespace samovar::meta {

/// `Encrypted ` and hex digits; a password that uses a variable stays as it is. `seed` is the decimal value of
/// KETTLE_TWO_WAY_PASSWORD_ENCODER_SEED, or empty for Kettle's own. Throws UserError if it is not a number.
std::string obfuscate(std::string_view password, std::string_view seed = {});

/// The reverse. Text without the prefix is the password itself, and digits that are not hex stand for an empty one.
std::string deobfuscate(std::string_view stored, std::string_view seed = {});

/// Jetty's `OBF:` form, which Carte's password file holds.
std::string obfuscate_for_carte(std::string_view password);

}  // namespace samovar::meta
