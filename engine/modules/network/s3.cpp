#include "engine/network/s3.h"

#include "engine/modules/network/transfer.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

struct Answer {
  long status = 0;
  std::string region;
  std::string body;
};

Answer put(const S3Upload& upload, const ByteStore& bytes, const NetworkOptions& options) {
  if (meta::percent_encoded(upload.region, "-") != upload.region) throw UserError("{:?} is no region", upload.region);
  const std::string endpoint =
      upload.endpoint.empty()
          ? fmt::format("https://s3.{}.amazonaws.com{}", upload.region, upload.region.starts_with("cn-") ? ".cn" : "")
          : upload.endpoint.substr(0, upload.endpoint.find_last_not_of('/') + 1);
  if (!endpoint.starts_with("https://") && !endpoint.starts_with("http://")) {
    throw UserError("AWS_ENDPOINT_URL is not an http: or https: URL");
  }
  Transfer transfer(options);
  transfer.begin(endpoint + "/" + meta::percent_encoded(upload.object, "/-._~"), "S3", {});
  if (endpoint.starts_with("https:")) transfer.require_tls();
  transfer.log_in(upload.keys);
  transfer.set(CURLOPT_AWS_SIGV4, fmt::format("aws:amz:{}:s3", upload.region).c_str());
  transfer.set(CURLOPT_PATH_AS_IS, 1L);
  transfer.set(CURLOPT_UPLOAD, 1L);
  transfer.set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(bytes.size()));
  transfer.send(bytes);

  Lines headers;
  headers.add("x-amz-content-sha256: UNSIGNED-PAYLOAD");
  require_one_line(upload.session_token, "the session token");
  if (!upload.session_token.empty()) headers.add("x-amz-security-token: " + upload.session_token);
  transfer.set(CURLOPT_HTTPHEADER, headers.get());

  Answer answer;
  transfer.hooks().header = [&](std::string_view line) {
    constexpr std::string_view name = "x-amz-bucket-region:";
    if (meta::equal_ignoring_ascii_case(line.substr(0, name.size()), name)) {
      answer.region = meta::trimmed(line.substr(name.size()));
    }
  };
  transfer.hooks().body = [&](std::string_view piece) {
    constexpr std::size_t enough = 4096;
    if (answer.body.size() < enough) answer.body += piece;
  };
  if (const CURLcode code = transfer.perform(); code != CURLE_OK) {
    throw UserError("cannot send {} to S3: {}", upload.object, transfer.explain(code));
  }
  answer.status = transfer.get<long>(CURLINFO_RESPONSE_CODE);
  return answer;
}

std::string text_of(std::string_view tag, const std::string& body) {
  const std::size_t opening = body.find(fmt::format("<{}>", tag));
  if (opening == std::string::npos) return "";
  const std::size_t start = opening + tag.size() + 2;
  return body.substr(start, body.find('<', start) - start);
}

}  // namespace

void samovar_put_object(S3Upload upload, const ByteStore& bytes, const NetworkOptions& options) {
  Answer answer = put(upload, bytes, options);
  const std::string home = answer.region.empty() ? text_of("Region", answer.body) : answer.region;
  if (answer.status / 100 != 2 && !home.empty() && home != upload.region) {
    upload.region = home;
    answer = put(upload, bytes, options);
  }
  if (answer.status / 100 == 2) return;
  throw UserError("S3 refuses {} with the status {} {:?}", upload.object, answer.status, text_of("Code", answer.body));
}

}  // namespace samovar::engine
