-- Corral's outbox, for PostgreSQL 14 or later. It is safe to run this again.
-- It goes into the first schema of the search path. docs/outbox.md is the manual.
--
-- In the transaction that changes the data:
--   INSERT INTO corral_outbox (invalidation) VALUES ('{"keys": {"product": ["42"]}}');

CREATE TABLE IF NOT EXISTS corral_outbox (
  -- Random, since a sequence can repeat itself after a failover, and a relay that had confirmed the
  -- first row with that id would delete the second.
  id                uuid        PRIMARY KEY DEFAULT gen_random_uuid(),
  -- JSON. As jsonb it would silently lose one of two fields with the same name.
  invalidation      text        NOT NULL,
  -- A relay leaves rows of a format that it does not know.
  format            integer     NOT NULL DEFAULT 1 CHECK (format >= 1),
  created_at        timestamptz NOT NULL DEFAULT clock_timestamp(),
  -- A relay claims a row by moving this a few seconds ahead.
  due_at            timestamptz NOT NULL DEFAULT clock_timestamp(),
  -- Why the row is malformed. Mend it and set this to NULL, and it is relayed.
  set_aside_because text
);

CREATE INDEX IF NOT EXISTS corral_outbox_due ON corral_outbox (format, due_at)
  WHERE set_aside_because IS NULL;

-- The one namespace that these rows are for. The first relay fills it in.
CREATE TABLE IF NOT EXISTS corral_outbox_owner (
  namespace text    NOT NULL,
  only_row  boolean PRIMARY KEY DEFAULT true CHECK (only_row)
);

-- PostgreSQL delivers the notification at the commit, and once for the whole transaction.
CREATE OR REPLACE FUNCTION corral_outbox_notify() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_catalog.pg_notify('corral_outbox', TG_TABLE_SCHEMA);
  RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER corral_outbox_notify
  AFTER INSERT OR UPDATE OF set_aside_because ON corral_outbox
  FOR EACH STATEMENT EXECUTE FUNCTION corral_outbox_notify();
