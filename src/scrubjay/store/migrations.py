"""Append a migration; never edit one that has been released. Times are milliseconds since 1970, UTC."""

M001_FIRST = """
create table project (
    id integer primary key,
    name text not null unique,
    claimed integer not null default 0
) strict;

-- A name that was changed or merged away. Git configs and import files may still use it.
create table former_name (name text primary key, project integer not null references project) strict;

-- The remotes by which a hub's members know it, even if it is not checked out here.
create table project_remote (remote text primary key, project integer not null references project) strict;

-- One row a checkout. `remote` and `root` are how another checkout finds the same project.
create table project_alias (
    path text primary key,
    project integer not null references project,
    remote text,
    root text
) strict;

create table session (
    project integer not null references project,
    id text not null,
    started_at integer not null,
    active_at integer not null,
    records integer not null,
    primary key (project, id)
) strict, without rowid;

create table record (
    -- Rows are blanked, never deleted, so a number is never used twice.
    n integer primary key,
    id text not null unique,
    key blob not null,
    rev integer not null,
    project integer references project,
    scope text not null,
    -- Where the indexes keep it: with its project, or on shelf 0, which every project sees.
    shelf integer not null as (iif(scope = 'user', 0, project)) stored,
    kind text not null,
    area text,
    name text,
    importance real,
    origin text not null,
    author text,
    approved_at integer,
    activated_at integer,
    status text not null default 'active',
    trashed_at integer,
    undone_at integer,
    shared text,
    session text,
    turn text,
    seq integer,
    parent text,
    source text not null,
    ref text,
    source_file text,
    branch text,
    revision text,
    happened_at integer not null,
    stored_at integer not null,
    valid_until integer,
    used_at integer,
    pinned_at integer,
    words integer not null,
    -- The same for runs that differ only in their timings.
    digest integer,
    -- Last, so that reading the columns above never walks a long text's overflow pages.
    tags text not null,
    data text not null,
    title text,
    text text not null
) strict;
create unique index record_by_key on record (key, project);
create index record_by_change on record (shelf, rev);
create index record_by_kind on record (shelf, kind, happened_at);
create index record_in_sight on record (shelf) where status in ('active', 'superseded') and trashed_at is null;
create index record_set_aside on record (status, shelf)
    where status = 'superseded' or status = 'proposed' or status = 'rejected';
create index record_erased on record (rev) where status = 'erased';
create index record_by_file on record (source_file) where source = 'markdown';
create index record_by_parent on record (parent) where parent is not null;
create index record_by_session on record (session, turn) where session is not null;
create index record_by_name on record (kind, name) where name is not null;
create index record_working on record (valid_until) where status = 'working';
create index record_pinned on record (shelf) where pinned_at is not null;
create index record_activated on record (n) where activated_at is not null;
create index triple_ended on record (shelf, valid_until) where kind = 'triple' and valid_until is not null;
-- By a digest of each end, as SQLite folds the case of ASCII alone.
create index triple_by_subject on record (data ->> '$.ends[0]') where kind = 'triple';
create index triple_by_object on record (data ->> '$.ends[1]') where kind = 'triple';

create table state (name text primary key, value any) strict;
insert into state values ('rev', 0), ('epoch', 0), ('swept', 0), ('indexed', 1), ('model', null), ('scrubbed', null);

create table mark (name text primary key, value text not null) strict, without rowid;

create table link (
    src integer not null references record,
    relation text not null,
    dst integer not null references record,
    weight real not null default 1,
    primary key (src, relation, dst)
) strict, without rowid;
create index link_by_src on link (src, weight);
create index link_by_dst on link (dst, weight);

create table anchor (
    record integer not null references record,
    path text not null,
    symbol text,
    digest text
) strict;
create index anchor_by_record on anchor (record);
create index anchor_by_path on anchor (path);

create table vector (
    id integer primary key autoincrement,
    record integer not null references record,
    shelf integer not null,
    chunk integer not null,
    model text not null,
    value blob not null,
    unique (record, chunk)
) strict;
create index vector_by_shelf on vector (shelf, id);

-- Terms are made in Python and start with their shelf, so each project has its own statistics.
create virtual table keyword using fts5 (terms, tokenize = "ascii tokenchars '_'", columnsize = 0);
insert into keyword (keyword, rank) values ('secure-delete', 1);
create virtual table posting using fts5vocab (keyword, instance);
create virtual table lexicon using fts5vocab (keyword, row);

create table job (
    id integer primary key,
    kind text not null,
    record integer references record,
    happened_at integer not null,
    due_at integer not null,
    attempts integer not null default 0,
    error text
) strict;
create index job_by_kind on job (kind, happened_at);

create table trace (
    n integer primary key,
    id text not null,
    project integer not null references project,
    session text,
    purpose text not null,
    happened_at integer not null,
    tokens integer not null,
    data text not null
) strict;

-- What a shared record was when the hub last had word of it.
create table share (
    record integer primary key references record,
    author text,
    seq integer not null default 0,
    edition integer not null default 0,
    space text,
    state text,
    -- The project's name and remote, as the hub has them. Later versions go by these, whatever is renamed meanwhile.
    place text,
    -- Of a teammate's: its trash time, or -1 for erased, at the last sync. Only a change since then is an admin's act.
    looked_at integer,
    -- A person chose the personal space, so no standing choice may widen that.
    is_kept integer not null default 0,
    -- It is being forgotten on this machine alone.
    is_let_go integer not null default 0,
    -- When a correction that is not here put it out of date, and when one that is here and unshared did.
    outdated_at integer,
    corrected_at integer,
    -- Above 0 if it may differ from `state`.
    changes integer not null default 1,
    refused text
) strict;
create index share_changed on share (record) where changes > 0;
-- The links in `state`, by id, since either end may be the first to arrive.
create table share_link (
    src text,
    relation text,
    dst text,
    weight real not null,
    primary key (src, relation, dst)
) strict, without rowid;
create index share_link_by_dst on share_link (dst);
-- With no project, in all of them and in user scope. All that is no later than `rev` has been shared.
create table share_choice (
    project integer references project,
    kind text not null,
    space text not null,
    rev integer not null
) strict;

create trigger record_changed after update of shared, trashed_at, status, valid_until on record
when new.shared is not null begin
    insert into share (record, author) values (new.n, new.author) on conflict do update set changes = changes + 1;
end;
create trigger record_restored after update of trashed_at on record
when new.shared is not null and new.trashed_at is null and new.status != 'erased' begin
    update share set is_let_go = 0 where record = new.n;
end;
create trigger link_added after insert on link begin
    update share set changes = changes + 1 where record in (new.src, new.dst);
end;
create trigger link_moved after update on link begin
    update share set changes = changes + 1 where record in (old.src, old.dst, new.src, new.dst);
end;
create trigger link_removed after delete on link begin
    update share set changes = changes + 1 where record in (old.src, old.dst);
end;

create table spend (
    day text not null,
    provider text not null,
    model text not null,
    calls integer not null,
    tokens_in integer not null,
    tokens_out integer not null,
    primary key (day, provider, model)
) strict, without rowid;
"""

MIGRATIONS = [M001_FIRST]
