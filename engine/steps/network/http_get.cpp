#include "engine/steps/network/http_call.h"

namespace samovar::engine {
namespace {

struct Settings : HttpCallSettings {
  void declare(meta::Form& form) {
    declare_lookup(form);
    form.list(parameters, {"lookup/arg", "Parameters of the query", meta::Code{"arg_"}});
    form.list(headers, {"lookup/header", "Headers", meta::Code{"header_"}});
  }

  std::vector<HttpLookupItem> parameters;
  std::vector<HttpLookupItem> headers;
};

class HttpGet final : public HttpCall {
 public:
  HttpGet(const Settings& settings, StepContext& context)
      : HttpCall(settings, context, "HTTP001"),
        parameters_(settings.parameters, context),
        headers_(settings.headers, context) {}

 private:
  void complete(HttpRequest& request, const Batch& row) const override {
    add_query(request.url, parameters_.joined(row));
    request.headers = headers_.headers(row);
  }

  NamedValues parameters_;
  NamedValues headers_;
};

const StepRegistration<HttpGet, Settings> registration({
    .id = "HTTP",
    .label = "HTTP client",
    .category = "Network",
    .summary = "Sends a GET for each row, and adds the answer. Of the statuses, only 401 rejects the row.",
    .effect = meta::Effect::other,
});

}  // namespace
}  // namespace samovar::engine
