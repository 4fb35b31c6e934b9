#pragma once

#include <array>

#include "engine/database/database.h"
#include "engine/runtime/step.h"

namespace samovar::engine {

/// The fields in which a step that runs SQL tells how many rows it touched. One without a name is left out.
struct CountFields {
  std::array<std::string, 4> names;

  void declare(meta::Form& form) {
    form.text(names[0], {"update_field", "Field for the rows updated", meta::Role::new_field});
    form.text(names[1], {"insert_field", "Field for the rows inserted", meta::Role::new_field});
    form.text(names[2], {"delete_field", "Field for the rows deleted", meta::Role::new_field});
    form.text(names[3], {"read_field", "Field for the rows read", meta::Role::new_field});
  }

  void add_to_output(StepContext& context) const {
    for (const std::string& name : names) {
      if (!name.empty()) context.output().add(context.value_options().new_field(name, Type::integer, 10, 0));
    }
  }

  void push(const SqlCounts& counts, BatchBuilder& row, std::size_t first_field) const {
    const std::array numbers = {counts.updated, counts.inserted, counts.deleted, counts.read};
    for (std::size_t index = 0; index < names.size(); ++index) {
      if (!names[index].empty()) row[first_field++].push(numbers[index]);
    }
  }

  /// Writes a row that came in, with its counts.
  void pass_on(const Batch& batch, std::size_t row, const SqlCounts& counts, Streams& streams) const {
    streams.row().copy(batch, row);
    push(counts, streams.row(), batch.columns.size());
    streams.end_row();
  }
};

}  // namespace samovar::engine
