-- The tables of a Daydream archive's index.db, format version 7.

create table if not exists runs (
  session_id text, archived_at text not null, status text not null default 'complete',
  archive_status text not null default 'complete',
  pipeline_status text not null default 'unknown', phase_states text, daydream_version text,
  daydream_install_source text, daydream_commit text, daydream_dirty integer,
  daydream_container_digest text, run_flow text not null, skill text, model text,
  backend text not null default 'claude', review_backend text, fix_backend text,
  test_backend text, per_stack_review_backend text, per_stack_review_model text,
  review_only integer not null default 0, deep integer not null default 0, remote_url text,
  repo_slug text, source_path text, branch text, base_branch text, head_sha text, base_sha text,
  changed_files text, pr_number integer, pr_repo text, total_cost_usd real,
  total_findings integer, grounding_rate real, coverage_ratio real, cost_per_finding_usd real,
  wall_clock_seconds real, erosion real, verbosity real, fix_quality_gate text,
  recommended_patch_capture text, total_prompt_tokens integer, total_completion_tokens integer,
  total_cached_tokens integer, outcome_labels text not null default '[]', labeled_at text,
  rubric_json text, composite_reward real, has_posterior integer not null default 0,
  archive_path text not null, schema_version integer not null default 1,
  primary key (session_id)
);

create table if not exists label_observations (
  session_id text not null, observed_at text not null, labels text not null, pr_state text,
  labeler_version text not null, evidence_sha text, rubric_json text, valid_at text,
  reward_version text, reward_json text, composite_reward real, reviewer_logins text,
  has_posterior integer not null default 0, source text not null default 'auto',
  primary key (session_id, observed_at)
);

create index if not exists idx_runs_repo_slug on runs (repo_slug);
create index if not exists idx_runs_archived_at on runs (archived_at);
create index if not exists idx_runs_outcome on runs (outcome_labels);
create index if not exists idx_label_obs_observed_at on label_observations (observed_at);
create index if not exists idx_label_obs_session on label_observations (session_id);
