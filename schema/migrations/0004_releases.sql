-- Bound connections, locks, tags and environments. None of it is derived. docs/storage.md explains the tables.

-- The rows with one id are the set that sv_version.bindings_id names, which several versions may share.
-- connection_id is a shared connection's artifact_id, or null where the user chose to keep the file's own.
-- copy_sha256 is of the embedded copy's settings, passwords aside, and null if the file has no copy.
create table sv_binding (
  id bigint not null,
  ordinal bigint not null,
  name {text} not null,
  connection_id bigint,
  copy_sha256 {short_key},
  primary key (id, ordinal)
) {options};

create index sv_binding_by_connection on sv_binding (connection_id);

create index sv_version_by_bindings on sv_version (bindings_id);

create table sv_lock (
  artifact_id bigint primary key,
  owner_id bigint not null,
  owner {name} not null,
  note {text} not null,
  locked_at bigint not null
) {options};

-- action is 'set', 'rolled back' or 'removed'. back_id is the move to which a rollback from this one returns.
create table sv_tag_move (
  id bigint primary key,
  name {name} not null,
  name_key {short_key} not null,
  directory {path} not null,
  directory_key {path_key} not null,
  action {name} not null,
  revision bigint not null,
  back_id bigint,
  author {name} not null,
  moved_at bigint not null,
  message {text} not null
) {options};

create index sv_tag_move_by_name on sv_tag_move (name_key, id);

-- The tags that exist, each by its latest move.
create table sv_tag (
  name_key {short_key} not null,
  move_id bigint not null,
  primary key (name_key, move_id)
) {options};

-- Every change makes a new row, so that a run can go on reading the one that it started with. directory_id is a
-- directory's artifact_id. secrets_id names the row of sv_secrets that has its passwords.
create table sv_environment_version (
  id bigint primary key,
  name {name} not null,
  number bigint not null,
  directory_id bigint not null,
  tag {name} not null,
  secrets_id bigint,
  author {name} not null,
  changed_at bigint not null
) {options};

-- The environments that exist, each by its latest version.
create table sv_environment (
  name_key {short_key} primary key,
  version_id bigint not null
) {options};

-- value is null for a password.
create table sv_environment_variable (
  version_id bigint not null,
  ordinal bigint not null,
  name {name} not null,
  value {text},
  primary key (version_id, ordinal)
) {options};

-- artifact_id is a shared connection's or a directory's or, with a name, that of the document whose own connection it
-- is. replacement_id is the shared connection that overrides it, or null if it is allowed as it is.
create table sv_environment_connection (
  version_id bigint not null,
  ordinal bigint not null,
  artifact_id bigint not null,
  name {name} not null,
  replacement_id bigint,
  primary key (version_id, ordinal)
) {options};
