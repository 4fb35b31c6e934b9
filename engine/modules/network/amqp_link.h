#pragma once

#include <random>

#include <proton/delivery.h>
#include <proton/disposition.h>
#include <proton/link.h>
#include <proton/message.h>
#include <proton/terminus.h>

#include "engine/modules/network/amqp_connection.h"

/// What the sender and the receiver share.
namespace samovar::engine {

using ProtonMessage = std::unique_ptr<pn_message_t, decltype(&pn_message_free)>;

/// Of messages that are under way in either direction, and so in memory.
constexpr std::int64_t bytes_ahead = 16 << 20;

inline std::string random_name() {
  std::random_device random;
  return fmt::format("samovar-{:08x}{:08x}", random(), random());
}

/// As JMS clients do it, which is how IBM MQ and Artemis tell a queue from a topic.
inline void aim(pn_terminus_t* terminus, const std::string& address, const Destination& destination) {
  pn_terminus_set_address(terminus, address.c_str());
  pn_data_t* capabilities = pn_terminus_capabilities(terminus);
  pn_data_put_array(capabilities, false, PN_SYMBOL);
  pn_data_enter(capabilities);
  pn_data_put_symbol(capabilities, bytes_of(destination.is_topic ? "topic" : "queue"));
  pn_data_exit(capabilities);
}

}  // namespace samovar::engine
