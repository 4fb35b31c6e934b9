#include <algorithm>

#include "engine/steps/network/http_call.h"

namespace samovar::engine {
namespace {

using meta::Code;
using meta::Role;

struct RestItem : NamedField {
  void declare(meta::Form& form) {
    form.text(field, {"field", "Field", Role::field});
    form.text(name, {"name", "Name"});
  }
};

bool takes_body(std::string_view method) {
  return method == "POST" || method == "PUT" || method == "PATCH" || method == "DELETE";
}

struct Settings : HttpCallSettings {
  void declare(meta::Form& form) {
    declare_call(form);
    form.text(method, {"method", "Method"});
    form.flag(method_is_in_field, {"dynamicMethod", "Take the method from a field"});
    form.text(method_field, {"methodFieldName", "That field", Role::field});
    form.text(body_field, {"bodyField", "Field with the body", Role::field});
    form.choice(content_type, {"applicationType", "Type of the body"},
                {{"TEXT PLAIN", "text/plain"},
                 {"XML", "application/xml"},
                 {"JSON", "application/json"},
                 {"OCTET STREAM", "application/octet-stream"},
                 {"XHTML", "application/xhtml+xml"},
                 {"FORM URLENCODED", form_type},
                 {"ATOM XML", "application/atom+xml"},
                 {"SVG XML", "application/svg+xml"},
                 {"TEXT XML", "text/xml"}});
    form.list(headers, {"headers/header", "Headers", Code{"header_"}});
    form.list(parameters, {"parameters/parameter", "Parameters of the query", Code{"parameter_"}});
    form.list(matrix, {"matrixParameters/matrixParameter", "Matrix parameters", Code{"matrix_parameter_"}});
    form.text(trust_store, {"trustStoreFile", "Trust store: JKS, PKCS #12 or PEM", Role::file_read});
    form.text(trust_store_password, {"trustStorePassword", "Its password", Role::secret});
    form.ignored({"preemptive", "Send the login without being asked"});
    if (!takes_body(method) && !(parameters.empty() && matrix.empty())) {
      form.differs("parameters", "the parameters are sent with every method; Kettle 8.1 drops them with this one");
    }
  }

  std::string method;
  bool method_is_in_field = false;
  std::string method_field;
  std::string body_field;
  std::string_view content_type = "text/plain";
  std::vector<RestItem> headers;
  std::vector<RestItem> parameters;
  std::vector<RestItem> matrix;
  std::string trust_store;
  std::string trust_store_password;
};

class Rest final : public HttpCall {
 public:
  Rest(const Settings& settings, StepContext& context)
      : HttpCall(settings, context, "Rest001"),
        settings_(settings),
        method_(context.expand(settings.method)),
        headers_(settings.headers, context),
        parameters_(settings.parameters, context),
        matrix_(settings.matrix, context) {
    if (settings.method_is_in_field) {
      method_field_ = RowValue::required(context.expand(settings.method_field), "the method", context);
    } else if (method_.empty()) {
      throw CannotStart("no method is named");
    }
    if (settings.method_is_in_field || takes_body(method_)) body_ = {context.expand(settings.body_field), context};
  }

 private:
  void adjust(NetworkOptions& options) const override {
    const std::string file = context().expand(settings_.trust_store);
    if (file.empty()) return;
    options.trust_store = Location::parse(file, context().variables());
    options.trust_store_password = revealed(settings_.trust_store_password, context().variables());
  }

  void complete(HttpRequest& request, const Batch& row) const override {
    const std::string& method = request.method = method_field_.is_named() ? method_field_(row) : method_;
    if (!takes_body(method) && method != "GET" && method != "HEAD" && method != "OPTIONS") {
      throw UserError("the method {:?} is not GET, POST, PUT, PATCH, DELETE, HEAD or OPTIONS", method);
    }
    // As in Kettle, the login is the proxy's if there is one.
    if (!request.proxy.host.empty()) request.login = {};
    request.offers_login = true;
    request.headers = headers_.headers(row);
    if (std::string& url = request.url; !matrix_.empty()) {
      const std::size_t end = std::min(url.find_first_of("?#"), url.size());
      const bool has_path = url.find('/', url.find("//") + 2) < end;
      url.insert(end, (has_path ? ";" : "/;") + matrix_.joined(row, {}, ';'));
    }
    add_query(request.url, parameters_.joined(row));
    if (!takes_body(method)) return;
    default_content_type(request, settings_.content_type);
    request.body = body_in(body_, row, request);
  }

  const Settings& settings_;
  std::string method_;
  RowValue method_field_;
  RowValue body_;
  NamedValues headers_;
  NamedValues parameters_;
  NamedValues matrix_;
};

const StepRegistration<Rest, Settings> registration({
    .id = "Rest",
    .label = "REST client",
    .category = "Network",
    .summary = "Sends a request of any method for each row, and adds the answer, whatever its status.",
    .effect = meta::Effect::other,
});

}  // namespace
}  // namespace samovar::engine
