#include <algorithm>

#include "engine/files/input_file.h"
#include "engine/steps/network/http_call.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using meta::Code;
using meta::Role;

struct Settings : HttpCallSettings {
  struct Argument : HttpLookupItem {
    void declare(meta::Form& form) {
      HttpLookupItem::declare(form);
      form.flag(is_header, {"header", "It is a header"});
    }

    bool is_header = false;
  };

  void declare(meta::Form& form) {
    declare_lookup(form);
    form.text(body_field, {"requestEntity", "Field with the body", Role::field});
    form.flag(posts_file, {"postafile", "That field names a file to send"});
    form.list(arguments, {"lookup/arg", "Form fields and headers", Code{"arg_"}});
    form.list(query, {"lookup/query", "Parameters of the query", Code{"query_"}});
    if (!query.empty() && !query_is_body()) {
      form.differs(
          "lookup/query",
          "the parameters of the query go into the URL; Kettle 8.1 drops them, or sends them in place of the body");
    }
  }

  /// Kettle 8.1 sends the query as the body. That is of use to a server only if there is no other, and its type is
  /// given.
  bool query_is_body() const {
    return !query.empty() && body_field.empty() && std::ranges::all_of(arguments, &Argument::is_header) &&
           std::ranges::any_of(arguments, [](const Argument& each) {
             return meta::equal_ignoring_ascii_case(each.name, "Content-Type");
           });
  }

  std::string body_field;
  bool posts_file = false;
  std::vector<Argument> arguments;
  std::vector<HttpLookupItem> query;
};

class HttpPost final : public HttpCall {
 public:
  HttpPost(const Settings& settings, StepContext& context)
      : HttpCall(settings, context, "HTTPPOST001"),
        posts_file_(settings.posts_file),
        body_(context.expand(settings.body_field), context) {
    for (const Settings::Argument& each : settings.arguments) (each.is_header ? headers_ : form_).add(each, context);
    (settings.query_is_body() ? form_ : query_) = NamedValues(settings.query, context);
  }

 private:
  void complete(HttpRequest& request, const Batch& row) const override {
    request.method = "POST";
    request.headers = headers_.headers(row);
    add_query(request.url, query_.joined(row));
    if (!body_.is_named() && !form_.empty()) {
      default_content_type(request, form_type);
      request.body = store_of(form_.joined(row, encoding()));
      return;
    }
    default_content_type(request, encoding().empty() ? "text/xml" : "text/xml; charset=" + encoding());
    request.body = posts_file_ && body_.is_named()
                       ? open_store(FileName::parse(body_(row), context().variables()), context().session())
                       : body_in(body_, row, request);
  }

  bool posts_file_;
  RowValue body_;
  NamedValues headers_;
  NamedValues form_;
  NamedValues query_;
};

const StepRegistration<HttpPost, Settings> registration({
    .id = "HTTPPOST",
    .label = "HTTP post",
    .category = "Network",
    .summary =
        "Posts a field, a file or a form for each row, and adds the answer. Of the statuses, only 401 rejects the row.",
    .effect = meta::Effect::other,
});

}  // namespace
}  // namespace samovar::engine
