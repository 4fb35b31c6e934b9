-- Schedules. docs/schedules.md explains them. Times are milliseconds since 1970.

-- artifact_id is what it runs, so that it follows a move. It has either a cron line, with next_at, or an after_id: the
-- artifact whose success it waits for. The spans are in seconds.
create table sv_schedule (
  id bigint primary key,
  name {name} not null,
  name_key {short_key} not null unique,
  artifact_id bigint not null,
  user_id bigint not null,
  user_name {name} not null,
  revision {name} not null,
  environment {name} not null,
  log_level {name} not null,
  time_limit bigint not null,
  memory_limit bigint not null,
  cron {name} not null,
  zone {name} not null,
  after_id bigint not null,
  overlap {name} not null,
  missed {name} not null,
  retries bigint not null,
  retry_after bigint not null,
  late_after bigint not null,
  mail {path} not null,
  paused bigint not null,
  next_at bigint not null,
  note {text} not null,
  secrets_id bigint
) {options};

create index sv_schedule_by_time on sv_schedule (next_at);

create index sv_schedule_by_trigger on sv_schedule (after_id);

-- As sv_run_input, and the kind webhook.
create table sv_schedule_input (
  schedule_id bigint not null,
  ordinal bigint not null,
  kind {name} not null,
  name {name} not null,
  value {text},
  primary key (schedule_id, ordinal)
) {options};

-- A time that has come, until its last attempt has ended. run_id is 0 until its attempt is queued. late_at is when to
-- say that it is late, or 0.
create table sv_firing (
  id bigint primary key,
  schedule_id bigint not null,
  due_at bigint not null,
  attempt bigint not null,
  not_before bigint not null,
  run_id bigint not null,
  late_at bigint not null
) {options};

create index sv_firing_by_run on sv_firing (run_id, id);

create index sv_firing_by_schedule on sv_firing (schedule_id, id);

-- Runs that have ended, until a scheduler has drawn the consequences.
create table sv_run_ended (
  run_id bigint primary key
) {options};

-- What is still to be told. channel is mail or webhook.
create table sv_alert (
  id bigint primary key,
  schedule_id bigint not null,
  channel {name} not null,
  event {name} not null,
  run_id bigint not null,
  message {text} not null,
  attempts bigint not null,
  not_before bigint not null
) {options};
