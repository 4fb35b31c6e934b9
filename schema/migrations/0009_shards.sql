-- The runs that are the shards of another. Each has an input of the kind shard, named by its number, with their count.

create table sv_run_shard (
  run_id bigint not null,
  shard_id bigint not null unique,
  primary key (run_id, shard_id)
) {options};
