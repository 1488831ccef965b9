-- An example: whoever changes the table "products", the cache "product" follows. The cache's key is
-- the column "id". Run conf/outbox.sql first, and put in your own names.

CREATE OR REPLACE FUNCTION products_invalidate() RETURNS trigger LANGUAGE plpgsql
SET search_path FROM CURRENT AS $$
BEGIN
  IF TG_OP = 'TRUNCATE' THEN
    INSERT INTO corral_outbox (invalidation) VALUES ('{"caches": ["product"]}');
  ELSE
    -- Both keys, since an update may change the id. An insert has only the new one, which may be
    -- cached as absent, and a delete only the old. Keys are text in JSON, never numbers.
    INSERT INTO corral_outbox (invalidation)
    SELECT json_build_object('keys', json_build_object('product', json_agg(DISTINCT key)))
    FROM (VALUES (OLD.id::text), (NEW.id::text)) AS changed (key)
    WHERE key IS NOT NULL;
  END IF;
  RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER products_invalidate
  AFTER INSERT OR UPDATE OR DELETE ON products
  FOR EACH ROW EXECUTE FUNCTION products_invalidate();

CREATE OR REPLACE TRIGGER products_invalidate_all
  AFTER TRUNCATE ON products
  FOR EACH STATEMENT EXECUTE FUNCTION products_invalidate();
