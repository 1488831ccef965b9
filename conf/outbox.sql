-- Corral's outbox, for PostgreSQL 14 or later. It is safe to run this again.
-- It goes into the first schema of the search path. docs/outbox.md is the manual.
--
-- In the transaction that changes the data:
--   INSERT INTO corral_outbox (invalidation) VALUES ('{"keys": {"product": ["42"]}}');

-- Relays poll, so a table from an earlier version loses its trigger: NOTIFY makes writers commit one
-- at a time, and forbids PREPARE TRANSACTION. This comes first because it takes the strongest lock.
DO $$
BEGIN
  IF to_regproc(format('%I.corral_outbox_notify', current_schema())) IS NOT NULL THEN
    -- Writers queue behind a lock that waits, as for a backup. If this gives up, run the file later.
    SET LOCAL lock_timeout = '2s';
    DROP FUNCTION corral_outbox_notify() CASCADE;
  END IF;
END
$$;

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

-- IF NOT EXISTS would lock out the writers before it looked.
DO $$
BEGIN
  IF to_regclass(format('%I.corral_outbox_due', current_schema())) IS NULL THEN
    CREATE INDEX corral_outbox_due ON corral_outbox (format, due_at) WHERE set_aside_because IS NULL;
  END IF;
END
$$;

-- The one namespace that these rows are for. The first relay fills it in.
CREATE TABLE IF NOT EXISTS corral_outbox_owner (
  namespace text    NOT NULL,
  only_row  boolean PRIMARY KEY DEFAULT true CHECK (only_row)
);
