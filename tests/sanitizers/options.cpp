// Linked into every program of a sanitized build. Tests clear the environment, and some expect a program to fail, so a
// finding goes to a file that ./dev looks for afterwards.
#include <cstdlib>

#ifndef REPORTS
#define REPORTS "reports"
#endif

// NOLINTBEGIN(readability-identifier-naming): the sanitizers' names.
extern "C" {
const char* __asan_default_options() { return "log_path=" REPORTS "/address:handle_abort=1"; }
// JavaScriptCore keeps a little until the process ends.
const char* __lsan_default_suppressions() { return "leak:libjavascriptcoregtk"; }
const char* __lsan_default_options() { return "print_suppressions=0"; }
const char* __ubsan_default_options() { return "log_path=" REPORTS "/undefined:print_stacktrace=1"; }
const char* __tsan_default_options() { return "log_path=" REPORTS "/thread:exitcode=0"; }
// These libraries order their threads with atomic operations, which the sanitizer cannot see in them.
const char* __tsan_default_suppressions() {
  return "called_from_lib:libjavascriptcoregtk\n"
         "called_from_lib:libglib\n"
         "race:Poco::Net::SocketImpl::sockfd\n";
}
}
// NOLINTEND(readability-identifier-naming)

#ifdef __SANITIZE_THREAD__
// JavaScriptCore's allocator and collector stop threads with a signal, which the sanitizer may hold back for ever.
[[gnu::constructor]] static void keep_javascript_from_signalling() {
  setenv("Malloc", "1", 1);
  setenv("JSC_useConcurrentGC", "false", 1);
}
#endif

#ifdef __SANITIZE_ADDRESS__
// What a library caches for good would count as leaked once an ODBC driver had unloaded it.
extern "C" int dlclose(void* /*library*/) { return 0; }
#endif
