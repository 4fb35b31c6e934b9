#include <algorithm>
#include <array>
#include <ctime>
#include <random>

#include "engine/modules/network/transfer.h"
#include "engine/modules/network/trust.h"
#include "meta/recoder.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

constexpr std::size_t npos = std::string_view::npos;

struct Mailbox {
  std::string name;
  std::string address;
};

Mailbox mailbox(std::string_view name, std::string_view address) {
  const auto is_odd = [](unsigned char byte) {
    return byte <= ' ' || std::string_view("<>\"(),;:\\").find(static_cast<char>(byte)) != npos;
  };
  if (address.empty() || std::ranges::any_of(address, is_odd) || std::ranges::count(address, '@') > 1 ||
      address.starts_with('@') || address.ends_with('@')) {
    throw UserError("{:?} is not a mail address", address);
  }
  return {std::string(name), std::string(address)};
}

std::vector<Mailbox> parse_addresses(std::string_view text) {
  text = meta::trimmed(text);
  require_one_line(text, "a list of mail addresses");
  std::vector<Mailbox> boxes;
  // Words without an `@` are a name if `<` follows, and otherwise local addresses such as `root`.
  std::vector<std::string_view> words;
  const auto end_words = [&] {
    for (const std::string_view word : std::exchange(words, {})) boxes.push_back(mailbox("", word));
  };
  for (; !text.empty(); text = meta::trimmed(text)) {
    const char first = text.front();
    std::size_t length = 1;
    if (first == ',' || first == ';') {
      end_words();
    } else if (first == '<' || first == '"') {
      const std::size_t close = text.find(first == '<' ? '>' : '"', 1);
      if (close == npos) throw UserError("{:?} is not a mail address", text);
      length = close + 1;
      if (first == '"') {
        words.push_back(text.substr(1, close - 1));
      } else {
        std::string name;
        for (const std::string_view word : std::exchange(words, {})) name.append(name.empty() ? "" : " ").append(word);
        boxes.push_back(mailbox(name, meta::trimmed(text.substr(1, close - 1))));
      }
    } else {
      length = std::min(text.find_first_of(" \t,;<"), text.size());
      words.push_back(text.substr(0, length));
      if (words.back().find('@') != npos) end_words();
    }
    text.remove_prefix(length);
  }
  end_words();
  return boxes;
}

/// With a space for each line break or other control character.
std::string on_one_line(std::string_view text) {
  std::string line(meta::trimmed(text));
  std::ranges::replace_if(
      line, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  return line;
}

/// Pieces of at most `size` bytes that split no character.
std::vector<std::string_view> pieces_of(std::string_view text, std::size_t size) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    std::size_t length = std::min(size, text.size());
    while (length > 1 && length < text.size() && (text[length] & 0xC0) == 0x80) --length;
    pieces.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return pieces;
}

bool is_plain(std::string_view text, std::string_view unwanted) {
  return meta::is_ascii(text) && text.size() <= 900 && text.find("=?") == npos && text.find_first_of(unwanted) == npos;
}

/// RFC 2047.
std::string encoded_words(std::string_view text) {
  std::string words;
  for (const std::string_view piece : pieces_of(text, 39)) {
    words += fmt::format("{}=?UTF-8?B?{}?=", words.empty() ? "" : "\r\n ", in_base64(piece));
  }
  return words;
}

std::string text_header(std::string_view name, std::string_view value) {
  const std::string line = on_one_line(value);
  return line.empty() ? "" : fmt::format("{}: {}\r\n", name, is_plain(line, "") ? line : encoded_words(line));
}

std::string address_header(std::string_view name, const std::vector<Mailbox>& boxes) {
  std::string list;
  for (const Mailbox& box : boxes) {
    if (!list.empty()) list += ",\r\n ";
    const std::string person = on_one_line(box.name);
    const std::string phrase = is_plain(person, "\"\\") ? fmt::format("\"{}\"", person) : encoded_words(person);
    list += person.empty() ? box.address : fmt::format("{} <{}>", phrase, box.address);
  }
  return list.empty() ? "" : fmt::format("{}: {}\r\n", name, list);
}

/// RFC 2231.
std::string file_name_parameter(const std::string& name) {
  if (is_plain(name, "\"\\")) return fmt::format(";\r\n filename=\"{}\"", name);
  std::string parameters;
  for (int number = 0; const std::string_view piece : pieces_of(name, 18)) {
    parameters += fmt::format(";\r\n filename*{}*={}{}", number, number == 0 ? "UTF-8''" : "",
                              meta::percent_encoded(piece, "-._"));
    ++number;
  }
  return parameters;
}

std::string_view media_type(std::string_view name) {
  constexpr auto types = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"csv", "text/csv"},
      {"gif", "image/gif"},
      {"gz", "application/gzip"},
      {"htm", "text/html"},
      {"html", "text/html"},
      {"jpeg", "image/jpeg"},
      {"jpg", "image/jpeg"},
      {"json", "application/json"},
      {"log", "text/plain"},
      {"pdf", "application/pdf"},
      {"png", "image/png"},
      {"svg", "image/svg+xml"},
      {"txt", "text/plain"},
      {"xls", "application/vnd.ms-excel"},
      {"xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"},
      {"xml", "application/xml"},
      {"zip", "application/zip"},
  });
  const std::string_view ending = name.substr(name.rfind('.') + 1);
  for (const auto& [extension, type] : types) {
    if (meta::equal_ignoring_ascii_case(extension, ending)) return type;
  }
  return "application/octet-stream";
}

std::string unique_word() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

/// Not with strftime, whose names follow the locale.
std::string present_date() {
  const std::time_t now = std::time(nullptr);
  std::tm time{};
  localtime_r(&now, &time);
  const long minutes = std::abs(time.tm_gmtoff) / 60;
  const auto name = [](std::string_view names, std::size_t index) { return names.substr(3 * index, 3); };
  return fmt::format("{}, {} {} {} {:02}:{:02}:{:02} {}{:02}{:02}", name("SunMonTueWedThuFriSat", time.tm_wday),
                     time.tm_mday, name("JanFebMarAprMayJunJulAugSepOctNovDec", time.tm_mon), time.tm_year + 1900,
                     time.tm_hour, time.tm_min, time.tm_sec, time.tm_gmtoff < 0 ? '-' : '+', minutes / 60,
                     minutes % 60);
}

/// Ends a part's headers, and adds its content.
void append_in_base64(std::string_view bytes, std::string& message) {
  constexpr std::size_t line_bytes = 57;
  message += "Content-Transfer-Encoding: base64\r\n\r\n";
  for (std::size_t at = 0; at < bytes.size(); at += line_bytes) {
    message.append(in_base64(bytes.substr(at, line_bytes))).append("\r\n");
  }
}

void append_text(const Mail& mail, std::string& message) {
  std::string text;
  bool is_seven_bit = true;
  for (std::string_view line : meta::split(mail.text, '\n')) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    is_seven_bit = is_seven_bit && is_plain(line, std::string_view("\r\0", 2));
    text.append(line).append("\r\n");
  }
  text.resize(text.size() - 2);

  std::string charset = "UTF-8";
  if (!meta::Recoder::is_utf8(mail.encoding)) {
    std::string bytes;
    if (std::string_view rest = text;
        meta::Recoder("UTF-8", mail.encoding).recode(rest, bytes) == meta::Recoder::Outcome::done) {
      is_seven_bit = is_seven_bit && bytes == text;
      charset = on_one_line(mail.encoding);
      text = std::move(bytes);
    }
  }
  message += fmt::format("Content-Type: text/{}; charset={}\r\n", mail.is_html ? "html" : "plain", charset);
  if (is_seven_bit) {
    message.append("\r\n").append(text);
  } else {
    append_in_base64(text, message);
  }
}

void append_file(const Attachment& file, std::string& message) {
  const std::string name = on_one_line(file.name);
  // Outlook reads the name here, in a form that no standard allows.
  message += fmt::format("Content-Type: {};\r\n name=\"{}\"\r\n", media_type(name),
                         is_plain(name, "\"\\") ? name : encoded_words(name));
  message += fmt::format("Content-Disposition: {}{}\r\n", file.content_id.empty() ? "attachment" : "inline",
                         file_name_parameter(name));
  if (!file.content_id.empty()) message += fmt::format("Content-ID: <{}>\r\n", on_one_line(file.content_id));
  append_in_base64(file.bytes, message);
}

/// Adds what `append_first` does and, if the mail has such files, puts both into a multipart.
void append_with_files(const Mail& mail, bool embedded, std::string& message,
                       const std::function<void()>& append_first) {
  const auto is_wanted = [&](const Attachment& file) { return file.content_id.empty() != embedded; };
  if (std::ranges::none_of(mail.attachments, is_wanted)) {
    append_first();
    return;
  }
  const std::string boundary = "=_" + unique_word();
  message += fmt::format("Content-Type: multipart/{0};\r\n boundary=\"{1}\"\r\n\r\n--{1}\r\n",
                         embedded ? "related" : "mixed", boundary);
  append_first();
  for (const Attachment& file : mail.attachments) {
    if (!is_wanted(file)) continue;
    message += fmt::format("\r\n--{}\r\n", boundary);
    append_file(file, message);
  }
  message += fmt::format("\r\n--{}--\r\n", boundary);
}

std::string compose(const Mail& mail, const Mailbox& sender) {
  std::string message = fmt::format("Date: {}\r\nMessage-ID: <{}@{}>\r\nMIME-Version: 1.0\r\n", present_date(),
                                    unique_word(), sender.address.substr(sender.address.find('@') + 1));
  message += address_header("From", {sender});
  message += address_header("Reply-To", parse_addresses(mail.reply_to));
  message += address_header("To", parse_addresses(mail.to));
  message += address_header("Cc", parse_addresses(mail.copy_to));
  message += text_header("Subject", mail.subject);
  for (const Header& header : mail.headers) message += text_header(on_one_line(header.name), header.value);
  append_with_files(mail, false, message,
                    [&] { append_with_files(mail, true, message, [&] { append_text(mail, message); }); });
  return message;
}

}  // namespace

void samovar_send_mail(const Mail& mail, const MailServer& server, const NetworkOptions& options) {
  std::vector<Mailbox> senders = parse_addresses(mail.sender);
  if (senders.size() != 1) throw UserError("a mail needs one sender's address, and has {}", senders.size());
  if (!mail.sender_name.empty()) senders.front().name = mail.sender_name;
  Lines recipients;
  for (const std::string* list : {&mail.to, &mail.copy_to, &mail.blind_copy_to}) {
    for (const Mailbox& box : parse_addresses(*list)) recipients.add(box.address);
  }
  if (recipients.get() == nullptr) throw UserError("the mail has no recipient");
  const std::shared_ptr<const ByteStore> message = store_of(compose(mail, senders.front()));

  const std::string peer = authority(server.host, server.port);
  Transfer transfer(options);
  transfer.begin((server.tls == Tls::from_start ? "smtps://" : "smtp://") + peer, peer, {});
  if (server.tls != Tls::none) transfer.require_tls();
  transfer.log_in(server.login);
  transfer.set(CURLOPT_SERVER_RESPONSE_TIMEOUT, (options.silence_limit.count() / 1000) + 2);
  transfer.set(CURLOPT_MAIL_FROM, senders.front().address.c_str());
  transfer.set(CURLOPT_MAIL_RCPT, recipients.get());
  transfer.set(CURLOPT_UPLOAD, 1L);
  transfer.set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(message->size()));
  transfer.send(*message);
  if (const CURLcode code = transfer.perform(); code != CURLE_OK) {
    throw UserError("cannot send mail through {}: {}", peer, transfer.explain(code));
  }
}

}  // namespace samovar::engine
