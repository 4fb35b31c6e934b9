#include <algorithm>
#include <deque>

#include "engine/runtime/step.h"
#include "engine/steps/validation/validation.h"

namespace samovar::engine {
namespace {

struct Settings {
  std::vector<ValidationSettings> rules;
  bool reports_all = false;
  bool joins_errors = false;
  std::string separator;

  void declare(meta::Form& form) {
    form.list(rules, {"validator_field", "Rules", meta::Code{"validator_field_"}});
    form.flag(reports_all, {"validate_all", "Report every fault of a row, not only the first"});
    form.flag(joins_errors, {"concat_errors", "Report them in one row"});
    form.text(separator, {"concat_separator", "Separator between them"});
  }
};

class Validator final : public BatchStep {
 public:
  Validator(const Settings& settings, StepContext& context) : settings_(settings) {
    for (const ValidationSettings& rule : settings.rules) rules_.emplace_back(rule, context);
  }

  void prepare(Streams& streams) override {
    for (const Validation& rule : rules_) {
      if (!rule.source()) continue;
      while (const auto batch = streams.read(*rule.source())) {
        for (Validation& reader : rules_) {
          if (reader.source() == rule.source()) reader.allow(*batch);
        }
      }
    }
  }

  void process(const Batch& batch, BatchOutput& output) const override {
    output.reject(settings_.reports_all && settings_.joins_errors ? joined(faults(batch)) : faults(batch));
    output.emit(batch);
  }

  /// By row, and for each in the order of the rules.
  std::vector<RowError> faults(const Batch& batch) const {
    std::vector<RowError> errors;
    for (const Validation& rule : rules_) rule.check(batch, errors);
    std::ranges::stable_sort(errors, {}, &RowError::row);
    return errors;
  }

 private:
  std::vector<RowError> joined(std::vector<RowError> errors) const {
    std::vector<RowError> rows;
    for (RowError& error : errors) {
      if (rows.empty() || rows.back().row != error.row) {
        rows.push_back(std::move(error));
        continue;
      }
      for (const auto text : {&RowError::field, &RowError::message, &RowError::code}) {
        (rows.back().*text).append(settings_.separator).append(error.*text);
      }
      ++rows.back().count;
    }
    return rows;
  }

  const Settings& settings_;
  std::deque<Validation> rules_;
};

/// Rejects a row once for each of its faults, which a batch step cannot.
class FaultByFault final : public StreamStep {
 public:
  FaultByFault(const Settings& settings, StepContext& context) : validator_(settings, context) {}

  void run(Streams& streams) override {
    validator_.prepare(streams);
    while (const auto batch = streams.read()) {
      std::vector<std::uint8_t> is_bad(batch->rows);
      for (RowError& error : validator_.faults(*batch)) {
        is_bad[error.row] = 1;
        streams.reject(*batch, std::move(error));
      }
      streams.write(batch->take(rows_where(is_bad, false)));
    }
  }

 private:
  Validator validator_;
};

std::unique_ptr<Step> make_validator(const Settings& settings, StepContext& context) {
  if (settings.reports_all && !settings.joins_errors && context.has_error_hop()) {
    return std::make_unique<FaultByFault>(settings, context);
  }
  return std::make_unique<Validator>(settings, context);
}

const FactoryRegistration<Settings, make_validator> registration({
    .id = "Validator",
    .label = "Data validator",
    .category = "Validation",
    .summary = "Sends the rows that break a rule down the error hop or, if there is none, fails the run.",
});

}  // namespace
}  // namespace samovar::engine
