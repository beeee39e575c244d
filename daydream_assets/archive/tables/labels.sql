-- The tables of daydream-assets.db. They bear the names and columns of Daydream's, so one reader serves both files.

create table label_observations (
  position integer primary key autoincrement,
  session_id text not null, observed_at text not null, labels text not null, pr_state text,
  labeler_version text not null, evidence_sha text, rubric_json text, valid_at text,
  reward_version text, reward_json text, composite_reward real, reviewer_logins text,
  has_posterior integer not null, source text not null,
  unique (session_id, observed_at)
);
create index observations_by_time on label_observations (observed_at);

-- Positions start at the time in microseconds. A reader that kept a position in an earlier file, or a row number of
-- index.db, then finds every row here new, and misses none.
insert into sqlite_sequence values ('label_observations', strftime('%s', 'now') * 1000000);

-- What a run's own files may not say.
create table runs (session_id text primary key, pr_repo text, pr_number integer, base_sha text);
