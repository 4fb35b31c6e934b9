#pragma once

#include "cli/repository/access.h"
#include "meta/catalog.h"

/// Logs in, and returns a new catalog of the server's newest revision, which it goes on reading whatever is committed.
/// Throws UserError. pan and kitchen find this with dlsym, so that a run from files never loads Poco or OpenSSL.
extern "C" samovar::meta::Catalog* samovar_open_server_catalog(const samovar::cli::Access& access);
