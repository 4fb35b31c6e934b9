#pragma once

#include <string>

#include "engine/network/network.h"

namespace samovar::engine {

/// One object for Amazon S3, or for a service that speaks its protocol.
struct S3Upload {
  std::string endpoint;  ///< Empty for Amazon's own.
  std::string region;
  std::string object;  ///< `bucket/key`.
  Login keys;
  std::string session_token;
};

/// What the module `network` exports. It follows the bucket to its region.
extern "C" void samovar_put_object(S3Upload upload, const ByteStore& bytes, const NetworkOptions& options);

}  // namespace samovar::engine
