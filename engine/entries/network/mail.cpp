#include <algorithm>

#include "engine/jobs/file_sets.h"
#include "engine/jobs/job_trail.h"
#include "engine/network/mailing.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

struct Settings : MailSettings {
  struct FileType {
    void declare(meta::Form& form) {
      form.text(code, {"", "GENERAL, LOG, ERRORLINE, ERROR or WARNING", meta::Code{"file_type"}});
    }

    std::string code;
  };

  void declare(meta::Form& form) {
    MailSettings::declare(form, meta::Role::none);
    form.flag(attaches_files, {"include_files", "Attach result files"});
    form.list(file_types, {"filetypes/filetype", "Those of these types"});
  }

  bool attaches_files = false;
  std::vector<FileType> file_types;
};

std::string job_lines(const EntryContext& context) {
  const Definition& job = context.job.definition();
  const std::string directory =
      job.location.in_repository ? job.location.parent().path : std::string(job.document.root().text_at("directory"));
  return fmt::format("Job:\n-----\nJobName    : {}\nDirectory  : {}\nJobEntry   : {}\n\n", job.name(),
                     directory.empty() ? "/" : directory, context.name);
}

std::string result_lines(const Result& result, std::int64_t errors) {
  return fmt::format(
      "Previous results:\n-----------------\n"
      "Job entry Nr         : {}\n"
      "Errors               : {}\n"
      "Lines read           : {}\n"
      "Lines written        : {}\n"
      "Lines input          : {}\n"
      "Lines output         : {}\n"
      "Lines updated        : {}\n"
      "Lines rejected       : {}\n"
      "Script exist status  : {}\n"
      "Result               : {}\n\n",
      result.entry_number, errors, result.lines.read, result.lines.written, result.lines.input, result.lines.output,
      result.lines.updated, result.lines.rejected, result.exit_status, result.success);
}

std::string path_lines(const JobTrail& trail) {
  std::string text = "Path to this job entry:\n------------------------\n";
  for (const JobTrail::Mark& mark : trail.marks()) {
    text += fmt::format("{:{}}{}", "", 2 * (mark.depth + (mark.entry.empty() ? 0 : 1)), mark.job);
    if (mark.entry.empty()) {
      text += '\n';
    } else if (const auto& end = mark.outcome) {
      text +=
          fmt::format(" :  : {} : [nr={}, errors={}, exit_status={}, result={}] : Job execution finished ({})\n",
                      mark.entry, end->entry_number, end->errors, end->exit_status, end->success, mail_time(mark.time));
    } else {
      text +=
          fmt::format(" :  : {} : {} : Start of job execution ({})\n", mark.entry, mark.reason, mail_time(mark.time));
    }
  }
  return text;
}

std::string text_of(const Settings& settings, const EntryContext& context, std::int64_t errors) {
  std::string text = context.expand(settings.comment);
  if (!text.empty()) text += "\n\n";
  const std::string_view line_end = settings.is_html && settings.only_comment ? "<br>" : "\n";
  if (!settings.only_comment) text += settings.as_text(job_lines(context));
  if (settings.includes_date) text.append(line_end).append(MailSettings::date_lines(line_end));
  if (settings.only_comment) return text;
  text += result_lines(context.result, errors);
  text +=
      settings.contact_lines(context.expand(settings.contact_person), context.expand(settings.contact_phone), line_end);
  text += settings.as_text(path_lines(*context.trail));
  if (!settings.is_html) return text;
  // As in Kettle, the comment's line ends become breaks too, unless it is all there is.
  std::string html;
  for (const std::string_view line : meta::split(text, '\n')) html.append(line).append("<br>\n");
  return html;
}

std::vector<FileInfo> files_to_attach(const Settings& settings, const EntryContext& context) {
  std::vector<FileInfo> files;
  for (const ResultFile& listed : context.result.files) {
    const auto is_its_type = [&](const Settings::FileType& type) {
      return meta::equal_ignoring_ascii_case(type.code, listed.type);
    };
    if (std::ranges::none_of(settings.file_types, is_its_type)) continue;
    if (FileInfo file = find_file(listed, context); file.exists && !file.is_folder) {
      files.push_back(std::move(file));
    } else {
      context.log.minimal("The result file {} is not attached: it is gone, or is a folder.", file.name.shown());
    }
  }
  return files;
}

bool run(const Settings& settings, EntryContext& context) {
  const std::int64_t earlier_errors = std::exchange(context.result.errors, 0);
  Mail mail = settings.blank_mail();
  mail.sender = context.expand(settings.sender);
  mail.sender_name = context.expand(settings.sender_name);
  mail.reply_to = context.expand(settings.reply_to);
  mail.to = context.expand(settings.to);
  mail.copy_to = context.expand(settings.copy_to);
  mail.blind_copy_to = context.expand(settings.blind_copy_to);
  mail.subject = context.expand(settings.subject);
  mail.text = text_of(settings, context, earlier_errors);

  Attacher attacher(mail, context.session, context.log, context.stop.get_token());
  if (settings.attaches_files && settings.zips) {
    attacher.attach_zipped(files_to_attach(settings, context), context.expand(settings.zip_name));
  } else if (settings.attaches_files) {
    for (const FileInfo& file : files_to_attach(settings, context)) attacher.attach(file);
  }
  for (const MailSettings::Image& image : settings.images) {
    if (mail.text.find("cid:" + context.expand(image.content_id)) != std::string::npos)
      attacher.embed(image, context.variables());
  }

  send_mail(mail,
            settings.server_at(context.expand(settings.server), context.expand(settings.port),
                               {context.expand(settings.user), revealed(settings.password, context.variables())}),
            NetworkOptions::from(context.variables(), context.session.repository(), context.stop.get_token()));
  return true;
}

// It is given the errors so far, to report them, and then clears them as other entries do.
const EntryRegistration<Settings, run> registration(
    {
        .id = "MAIL",
        .label = "Mail",
        .category = "Network",
        .summary = "Sends a mail, which can tell how the job has gone and carry its result files.",
    },
    {.keeps_errors = true});

}  // namespace
}  // namespace samovar::engine
