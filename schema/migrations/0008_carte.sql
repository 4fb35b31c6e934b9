-- What Carte's clients have done with the id of a run: started it again as latest_id, or removed it from their sight.

create table sv_carte (
  run_id bigint primary key,
  latest_id bigint not null,
  removed bigint not null
) {options};
