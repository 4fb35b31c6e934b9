#pragma once

#include "engine/modules/mysql/mysql_connection.h"

namespace samovar::engine::mysql {

/// None for a null reply.
std::vector<Field> fields_of(MYSQL_RES* reply, const Options& options);

/// The rows of the answer that is next on a connection.
class MysqlCursor final : public Cursor {
 public:
  /// Unless it `is_only`, it leaves the answers that follow its own to be read.
  MysqlCursor(MYSQL* connection, const Options& options, bool is_only = true);
  ~MysqlCursor() override;

  std::vector<Field> fields() const override { return fields_; }
  bool next(std::span<Cell> row) override;

 private:
  MYSQL* connection_;
  bool is_only_;
  bool zero_date_is_null_;
  Reply reply_;
  std::vector<Field> fields_;
};

}  // namespace samovar::engine::mysql
