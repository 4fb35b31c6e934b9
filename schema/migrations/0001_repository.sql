-- The tree, its history and its content. docs/storage.md explains the tables and the {types}.

-- One row. Every commit locks it, and takes its revision and its ids from it.
create table sv_repository (
  id bigint primary key,
  head bigint not null,
  last_id bigint not null,
  key_fingerprint {name}
) {options};

create table sv_revision (
  revision bigint primary key,
  author_id bigint not null,
  author {name} not null,
  committed_at bigint not null,
  message {text} not null,
  client_id {short_key},
  unique (author_id, client_id)
) {options};

-- Every path that has ever been in use. changed_in is the newest revision that changed anything at or below it.
create table sv_place (
  id bigint primary key,
  parent_id bigint,
  path_key {path_key} not null unique,
  changed_in bigint not null
) {options};

create index sv_place_by_parent on sv_place (parent_id, path_key);

-- The revisions that changed anything at or below a directory's place.
create table sv_directory_change (
  place_id bigint not null,
  revision bigint not null,
  primary key (place_id, revision)
) {options};

-- A version of an artifact or directory stands at its place from revision up to, but not in, until_revision.
-- A deletion has no place.
create table sv_version (
  id bigint primary key,
  artifact_id bigint not null,
  number bigint not null,
  revision bigint not null,
  until_revision bigint not null,
  place_id bigint,
  action {name} not null,
  kind {name} not null,
  path {path} not null,
  moved_from {path},
  blob_id bigint,
  size bigint not null,
  secrets_id bigint,
  bindings_id bigint,
  unique (place_id, until_revision),
  unique (artifact_id, revision)
) {options};

create index sv_version_by_revision on sv_version (revision);

create index sv_version_by_blob on sv_version (blob_id);

create table sv_blob (
  id bigint primary key,
  sha256 {short_key} not null unique,
  size bigint not null
) {options};

-- The pieces of one Zstandard frame.
create table sv_blob_chunk (
  blob_id bigint not null,
  ordinal bigint not null,
  data {bytes} not null,
  primary key (blob_id, ordinal)
) {options};

create table sv_secrets (
  id bigint primary key,
  key_fingerprint {name} not null,
  sealed {bytes} not null
) {options};

insert into sv_repository (id, head, last_id) values (1, 0, 0);

insert into sv_revision (revision, author_id, author, committed_at, message) values (0, 0, '', 0, '');

insert into sv_place (id, path_key, changed_in) values (0, {root_key}, 0);

insert into sv_version (id, artifact_id, number, revision, until_revision, place_id, action, kind, path, size)
values (0, 0, 1, 0, 9223372036854775807, 0, 'added', 'directory', '/', 0);
