"""The formats of the two databases. A released migration never changes: add another."""

from sqlite_utils import Database, Migrations

PLACES = Migrations("places")
USERS = Migrations("users")


def _run(db: Database, script: str) -> None:
    for statement in script.split(";"):  # `executescript` would commit half-way
        db.execute(statement)


@PLACES(name="001_catalogue")
def create_catalogue(db: Database) -> None:
    # The primary key is the spatial index: rows lie in order of latitude band, then longitude,
    # so a circle is a few runs of neighbouring rows.
    _run(
        db,
        """
        create table places (
            kind text not null, band integer not null, lng real not null,
            source text not null, id text not null,
            lat real not null, hidden integer not null default 0,
            rating real, price real, plugs text, terms text not null, hours text, zone text not null,
            name_key text, name text, aliases text, address text, phone text, operator text, category text,
            currency text, tariff text, stalls integer, listed text, credit text,
            primary key (kind, band, lng, source, id)
        ) without rowid;
        create unique index places_by_identity on places (source, id);
        create index places_by_name on places (name_key);
        create index chargers_by_id on places (id, source) where kind = 'charger';
        create table plug_groups (plugs text not null, plug text, dc integer, kw real);
        create index plug_groups_by_plugs on plug_groups (plugs);
        create table status (
            source text not null, id text not null,
            free integer, free_fast integer, broken integer not null,
            stated_at real not null, observed_at real not null, live integer not null,
            full_since real, saw_filling integer not null, band integer, lng real,
            primary key (source, id)
        ) without rowid;
        create index status_by_spot on status (band, lng, observed_at, free, free_fast);
        create table full_spells (source text not null, id text not null, started real, ended real);
        create index full_spells_by_place on full_spells (source, id);
        create table twins (
            source text, id text, shown_source text, shown_id text,
            primary key (source, id, shown_source)
        ) without rowid;
        create index twins_by_shown on twins (shown_source, shown_id);
        create table sources (
            name text primary key, attribution text, updated_at real,
            error text, error_at real, cursor text, whole_at real
        );
        create table last_import (source text not null, was_new integer not null, attribution text);
        create table undo_ids (id text primary key) without rowid;
        create table undo_places as select * from places;
        create table undo_status as select * from status
        """,
    )


@PLACES(name="002_features")
def add_features(db: Database) -> None:
    for table in ("places", "undo_places"):  # `undo` copies whole rows, so both keep one order of columns
        for column in ("site", "features", "rates", "address_key", "town", "website", "parking_fee"):
            db.execute(f"alter table {table} add column {column} text")
    db.execute(
        """create table rate_bands (
            rates text not null, minute integer not null, price real not null, primary key (rates, minute)
        ) without rowid"""
    )
    db.execute("pragma user_version = 0")  # so that `refresh_derived` fills `site` and `address_key`


@PLACES(name="003_merging")
def add_merging(db: Database) -> None:
    for table in ("places", "undo_places"):
        for column in ("price_level real", "own text", "lenders text"):
            db.execute(f"alter table {table} add column {column}")
    db.execute("pragma user_version = 0")  # so that `refresh_derived` merges the twins


@PLACES(name="004_feeds")
def add_feed_details(db: Database) -> None:
    for table in ("places", "undo_places"):
        db.execute(f"alter table {table} add column other_fees text")
    for table in ("status", "undo_status"):
        db.execute(f"alter table {table} add column offline integer")


@PLACES(name="005_maps")
def add_maps(db: Database) -> None:
    for table in ("sources", "last_import"):
        db.execute(f"alter table {table} add column map text")
    db.execute("create table landmark_names (key text primary key) without rowid")
    # So that `refresh_derived` fills it, and sets the aliases in `terms` apart.
    db.execute("pragma user_version = 0")


@PLACES(name="006_tallies")
def add_tallies(db: Database) -> None:
    _run(
        db,
        """
        create table tallies (
            kind text, band integer, cell integer, shown integer not null, primary key (kind, band, cell)
        ) without rowid;
        insert into tallies select kind, band, floor(lng * 512), count(*) from places
            where not hidden group by 1, 2, 3;
        drop index status_by_spot;
        create index status_by_spot on status (band, lng, observed_at, free, free_fast, broken)
        """,
    )
    counting = """insert into tallies values (new.kind, new.band, floor(new.lng * 512), +(not new.hidden))
        on conflict do update set shown = shown + excluded.shown;"""
    uncounting = """insert into tallies values (old.kind, old.band, floor(old.lng * 512), -(not old.hidden))
        on conflict do update set shown = shown + excluded.shown;"""
    db.execute(f"create trigger place_added after insert on places begin {counting} end")
    db.execute(f"create trigger place_removed after delete on places begin {uncounting} end")
    db.execute(
        f"""create trigger place_changed after update of kind, band, lng, hidden on places
        begin {uncounting} {counting} end"""
    )


@USERS(name="001_people")
def create_people(db: Database) -> None:
    _run(
        db,
        """
        create table profiles (user integer primary key, body text not null);
        create table sessions (
            user integer, chat integer, body text not null, saved_at real not null,
            primary key (user, chat)
        );
        create table cards (
            id text primary key, user integer not null, chat integer not null,
            body text not null, saved_at real not null
        );
        create index cards_by_user on cards (user, saved_at);
        create table watches (
            user integer, chat integer, source text, id text,
            name text not null, language text not null, fast integer not null, expires_at real not null,
            primary key (user, chat, source, id)
        )
        """,
    )


@USERS(name="002_groups")
def index_group_cards(db: Database) -> None:
    db.execute("create index cards_by_group on cards (chat) where chat < 0")


@USERS(name="003_inbox")
def add_inbox(db: Database) -> None:
    _run(
        db,
        """
        create table inbox (
            number integer primary key autoincrement,
            user integer not null, body text not null, received_at real not null,
            chat integer, profile text, session text, saved_at real, card_made text, card_spent text
        );
        create table receipts (
            id integer, checksum integer, received_at real not null, primary key (id, checksum)
        ) without rowid;
        create table registrations (partner text primary key, token text not null);
        alter table watches add column topic integer;
        alter table watches add column message integer;
        alter table watches add column asker text;
        alter table watches add column sending integer not null default 0
        """,
    )
