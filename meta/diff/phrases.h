#pragma once

#include <string>

#include "meta/diff/part.h"

/// Parts that read better as a few words than as a list of settings.
namespace samovar::meta {

/// "amount > 100 AND NOT (region = 'X')". The conditions inside it must have their phrases already.
std::string phrase_of_condition(const Part& condition);
/// "enabled", "on success, disabled" and so on.
std::string phrase_of_hop(const Element& hop, Kind document);
/// The first words, to know the note by.
std::string opening_of(std::string_view note);

}  // namespace samovar::meta
