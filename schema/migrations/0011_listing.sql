-- What a listing shows of the newest versions, in its order, so that a directory is one range of one table.

-- place_id is that of the directory that is listed. A directory is also the first row of its own listing.
create table sv_listing (
  place_id bigint not null,
  path_key {path_key} not null,
  artifact_id bigint not null,
  number bigint not null,
  revision bigint not null,
  kind {name} not null,
  path {path} not null,
  size bigint not null,
  author {name} not null,
  committed_at bigint not null,
  primary key (place_id, path_key)
) {options};

create index sv_listing_by_artifact on sv_listing (artifact_id);

insert into sv_listing
select p.parent_id, p.path_key, v.artifact_id, v.number, v.revision, v.kind, v.path, v.size, r.author, r.committed_at
from sv_place p join sv_version v on v.place_id = p.id join sv_revision r on r.revision = v.revision
where v.until_revision = 9223372036854775807 and p.id <> 0;

insert into sv_listing
select p.id, p.path_key, v.artifact_id, v.number, v.revision, v.kind, v.path, v.size, r.author, r.committed_at
from sv_place p join sv_version v on v.place_id = p.id join sv_revision r on r.revision = v.revision
where v.until_revision = 9223372036854775807 and v.kind = 'directory';
