#pragma once

#include "engine/runtime/step.h"

/// Steps that add fields to each row or, with no hop in, make one row of them. Such a step's file has a class with a
/// step's constructor and `void add_to(Batch&) const`.
namespace samovar::engine {

template <typename Fields>
class FieldsOnEachRow final : public BatchStep {
 public:
  explicit FieldsOnEachRow(Fields fields) : fields_(std::move(fields)) {}

  void process(const Batch& batch, BatchOutput& output) const override {
    Batch extended = batch;
    fields_.add_to(extended);
    output.emit(std::move(extended));
  }

 private:
  Fields fields_;
};

template <typename Fields>
class FieldsAsOneRow final : public StreamStep {
 public:
  explicit FieldsAsOneRow(Fields fields) : fields_(std::move(fields)) {}

  void run(Streams& streams) override {
    Batch row{1};
    fields_.add_to(row);
    streams.write(std::move(row));
  }

 private:
  Fields fields_;
};

template <typename Fields, typename Settings>
std::unique_ptr<Step> make_field_source(const Settings& settings, StepContext& context) {
  if (context.has_input()) return std::make_unique<FieldsOnEachRow<Fields>>(Fields(settings, context));
  return std::make_unique<FieldsAsOneRow<Fields>>(Fields(settings, context));
}

template <typename Fields, typename Settings>
using FieldSourceRegistration = FactoryRegistration<Settings, make_field_source<Fields, Settings>>;

}  // namespace samovar::engine
