#pragma once

namespace samovar::engine {

class Decimal {};

}  // namespace samovar::engine
