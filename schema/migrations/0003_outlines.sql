-- What Kettle's documents hold, derived from their blobs, and the views for people who query by SQL.

-- The blobs that have been read into the tables below, and the release that did it. words has each word of the blob once,
-- case-folded, for a search to sift by. It is null if there are too many.
create table sv_outline (
  blob_id bigint primary key,
  derived_by {name} not null,
  name {text} not null,
  description {text} not null,
  words {bytes}
) {options};

-- A step or job entry.
create table sv_node (
  blob_id bigint not null,
  ordinal bigint not null,
  name {text} not null,
  type {text} not null,
  copy bigint not null,
  primary key (blob_id, ordinal)
) {options};

create table sv_hop (
  blob_id bigint not null,
  ordinal bigint not null,
  from_name {text} not null,
  from_copy bigint not null,
  to_name {text} not null,
  to_copy bigint not null,
  enabled bigint not null,
  followed {name} not null,
  primary key (blob_id, ordinal)
) {options};

create table sv_parameter (
  blob_id bigint not null,
  ordinal bigint not null,
  name {text} not null,
  default_value {text} not null,
  description {text} not null,
  primary key (blob_id, ordinal)
) {options};

-- node_ordinal is -1 outside any step or entry. target is as written. name_key is its last part, case-folded, to find it by.
create table sv_reference (
  blob_id bigint not null,
  ordinal bigint not null,
  node_ordinal bigint not null,
  role {name} not null,
  target {text} not null,
  name_key {short_key} not null,
  connection_name {text} not null,
  primary key (blob_id, ordinal)
) {options};

create index sv_reference_by_name on sv_reference (name_key);

create view samovar_history as
select v.artifact_id, v.number as version, v.path, v.kind, v.action, v.moved_from, v.revision, r.author,
  r.committed_at, r.message
from sv_version v join sv_revision r on r.revision = v.revision
where v.revision > 0;

create view samovar_artifacts as
select v.artifact_id, v.path, v.kind, v.number as version, v.revision, r.author, r.committed_at, v.size, v.blob_id
from sv_version v join sv_revision r on r.revision = v.revision
where v.until_revision = 9223372036854775807 and v.kind <> 'directory';

create view samovar_steps as
select a.path, n.name, n.type
from samovar_artifacts a join sv_node n on n.blob_id = a.blob_id
where a.kind = 'transformation';

create view samovar_entries as
select a.path, n.name, n.type, n.copy
from samovar_artifacts a join sv_node n on n.blob_id = a.blob_id
where a.kind = 'job';

create view samovar_hops as
select a.path, h.from_name, h.from_copy, h.to_name, h.to_copy, h.enabled, h.followed
from samovar_artifacts a join sv_hop h on h.blob_id = a.blob_id
where a.kind in ('transformation', 'job');

create view samovar_parameters as
select a.path, p.name, p.default_value, p.description
from samovar_artifacts a join sv_parameter p on p.blob_id = a.blob_id
where a.kind in ('transformation', 'job');

create view samovar_references as
select a.path, n.name as node, r.role, r.target, r.connection_name
from samovar_artifacts a join sv_reference r on r.blob_id = a.blob_id
  left join sv_node n on n.blob_id = r.blob_id and n.ordinal = r.node_ordinal
where a.kind in ('transformation', 'job');
