-- Who did what.

-- The key needs no counter, so that a login or a read does not wait for a commit: writer is a random number of the
-- process that wrote the row. subject_key is the key of a subject that is a path.
create table sv_audit (
  microsecond bigint not null,
  writer bigint not null,
  actor {name} not null,
  address {name} not null,
  action {name} not null,
  subject {path} not null,
  subject_key {path_key},
  revision bigint,
  detail {text} not null,
  primary key (microsecond, writer)
) {options};

create index sv_audit_by_action on sv_audit (action, microsecond);
