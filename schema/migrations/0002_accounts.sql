-- Who may do what.

-- kind is 'user' or 'group'. Ids are never used again.
create table sv_principal (
  id bigint primary key,
  kind {name} not null,
  name {name} not null,
  name_key {short_key} not null unique,
  password_hash {name},
  created_at bigint not null
) {options};

-- Whose grants a user has: their groups' and, by a row that names them twice, their own.
create table sv_member (
  user_id bigint not null,
  principal_id bigint not null,
  primary key (user_id, principal_id),
  foreign key (user_id) references sv_principal (id) on delete cascade,
  foreign key (principal_id) references sv_principal (id) on delete cascade
) {options};

-- directory_id is a directory's artifact_id, so a grant follows a move. The root's is 0.
create table sv_grant (
  principal_id bigint not null,
  directory_id bigint not null,
  rights bigint not null,
  primary key (principal_id, directory_id),
  foreign key (principal_id) references sv_principal (id) on delete cascade
) {options};

create table sv_token (
  sha256 {short_key} primary key,
  id {short_key} not null unique,
  principal_id bigint not null,
  name {name} not null,
  created_at bigint not null,
  expires_at bigint not null,
  foreign key (principal_id) references sv_principal (id) on delete cascade
) {options};

create index sv_token_by_principal on sv_token (principal_id, expires_at);
