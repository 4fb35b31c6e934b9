#pragma once

#include <string>
#include <string_view>

namespace samovar::engine {

/// A pattern of Java 8, respelled to mean the same to PCRE2 with Unicode properties on. Throws UserError for what only
/// Java would refuse; PCRE2 finds the other faults.
std::string in_pcre_syntax(std::string_view pattern);

}  // namespace samovar::engine
