-- The shop's tables, and the triggers that tell the outbox. Run conf/outbox.sql first.

CREATE TABLE brands (id integer PRIMARY KEY, name text NOT NULL);
CREATE TABLE categories (id integer PRIMARY KEY, name text NOT NULL);
CREATE TABLE products (
  id          integer PRIMARY KEY,
  name        text NOT NULL,
  price       numeric(8, 2) NOT NULL,
  brand_id    integer NOT NULL REFERENCES brands,
  category_id integer NOT NULL REFERENCES categories
);
CREATE INDEX ON products (category_id, id);
CREATE TABLE stock (
  product_id integer PRIMARY KEY REFERENCES products ON DELETE CASCADE,
  units      integer NOT NULL,
  sold       integer NOT NULL
);
CREATE TABLE viewed (shopper text PRIMARY KEY, ids text[] NOT NULL, write_id text COLLATE "C" NOT NULL);

CREATE FUNCTION invalidate(cache text, key integer) RETURNS void LANGUAGE sql STRICT AS $$
  INSERT INTO corral_outbox (invalidation)
  VALUES (json_build_object('keys', json_build_object(cache, ARRAY[key::text])))
$$;

CREATE FUNCTION invalidate_tag(tag text) RETURNS void LANGUAGE sql STRICT AS $$
  INSERT INTO corral_outbox (invalidation) VALUES (json_build_object('tags', ARRAY[tag]))
$$;

-- An insert has no OLD and a delete no NEW. Being STRICT, the functions above skip a null.
CREATE FUNCTION changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  CASE TG_TABLE_NAME
  WHEN 'products' THEN
    PERFORM invalidate('card', OLD.id);
    -- A page depends on the cards that it has. It must be told when it should have others.
    IF (NEW.id, NEW.category_id) IS DISTINCT FROM (OLD.id, OLD.category_id) THEN
      PERFORM invalidate('card', NEW.id),
        invalidate_tag('listing:' || OLD.category_id), invalidate_tag('listing:' || NEW.category_id);
    END IF;
  WHEN 'brands' THEN
    PERFORM invalidate_tag('brand:' || OLD.id);
  WHEN 'categories' THEN
    PERFORM invalidate_tag('category:' || OLD.id),
      invalidate_tag('listing:' || OLD.id), invalidate_tag('listing:' || NEW.id);
  WHEN 'stock' THEN
    PERFORM invalidate('card', OLD.product_id), invalidate('card', NEW.product_id);
  END CASE;
  RETURN NULL;
END
$$;

CREATE TRIGGER changed AFTER INSERT OR UPDATE OR DELETE ON products FOR EACH ROW EXECUTE FUNCTION changed();
CREATE TRIGGER changed AFTER INSERT OR UPDATE OR DELETE ON brands FOR EACH ROW EXECUTE FUNCTION changed();
CREATE TRIGGER changed AFTER INSERT OR UPDATE OR DELETE ON categories FOR EACH ROW EXECUTE FUNCTION changed();
CREATE TRIGGER changed AFTER INSERT OR UPDATE OR DELETE ON stock FOR EACH ROW EXECUTE FUNCTION changed();
