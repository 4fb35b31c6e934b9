-- Runs on the server. docs/runs.md explains the states. Times are milliseconds since 1970.

-- One row. It numbers the runs, and a daemon locks it to take some from the queue.
create table sv_run_counter (
  id bigint primary key,
  last_run bigint not null
) {options};

-- connections and environment_number are fixed when the worker begins. token_sha256 is set only while it may call.
-- secrets_id holds the inputs that have no value here, and resume_id what the worker left for a resumption.
create table sv_run (
  id bigint primary key,
  path {path} not null,
  path_key {path_key} not null,
  user_id bigint not null,
  user_name {name} not null,
  origin {name} not null,
  revision bigint not null,
  tag {name} not null,
  environment {name} not null,
  environment_id bigint not null,
  environment_number bigint not null,
  connections bigint not null,
  log_level {name} not null,
  time_limit bigint not null,
  memory_limit bigint not null,
  state {name} not null,
  wanted {name} not null,
  cause {text} not null,
  exit_status bigint not null,
  errors bigint not null,
  queued_at bigint not null,
  
  started_at bigint not null,
  heard_at bigint not null,
  wanted_at bigint not null,
  ended_at bigint not null,
  reports bigint not null,
  log_bytes bigint not null,
  secrets_id bigint,
  resume_id bigint,
  token_sha256 {short_key} unique
) {options};

create index sv_run_by_state on sv_run (state, id);

-- kind is parameter, variable, argument or resume; or, for what Carte's clients bring, file, document or package.
create table sv_run_input (
  run_id bigint not null,
  ordinal bigint not null,
  kind {name} not null,
  name {name} not null,
  value {text},
  primary key (run_id, ordinal)
) {options};

-- The artifacts that a run has read.
create table sv_run_use (
  run_id bigint not null,
  version_id bigint not null,
  primary key (run_id, version_id)
) {options};

create table sv_run_entry (
  run_id bigint not null,
  ordinal bigint not null,
  job {path} not null,
  name {path} not null,
  success bigint not null,
  errors bigint not null,
  started_at bigint not null,
  ended_at bigint not null,
  primary key (run_id, ordinal)
) {options};

-- The sums over all executions of one copy of a step.
create table sv_run_step (
  run_id bigint not null,
  ordinal bigint not null,
  transformation {path} not null,
  name {path} not null,
  copy_number bigint not null,
  finished bigint not null,
  milliseconds bigint not null,
  lines_input bigint not null,
  lines_output bigint not null,
  lines_read bigint not null,
  lines_written bigint not null,
  lines_updated bigint not null,
  lines_rejected bigint not null,
  errors bigint not null,
  primary key (run_id, ordinal)
) {options};

-- Whole lines. end_byte is the size of the log up to and with this piece.
create table sv_run_log (
  run_id bigint not null,
  end_byte bigint not null,
  piece {text} not null,
  primary key (run_id, end_byte)
) {options};

insert into sv_run_counter (id, last_run) values (1, 0);
