-- The shop's tables and its role. The server needs wal_level = logical.

CREATE TABLE brands (id integer PRIMARY KEY, name text NOT NULL);
CREATE TABLE categories (id integer PRIMARY KEY, name text NOT NULL);
CREATE TABLE products (
  id          integer PRIMARY KEY,
  name        text NOT NULL,
  price       numeric(8, 2) NOT NULL,
  brand_id    integer NOT NULL REFERENCES brands,
  category_id integer NOT NULL REFERENCES categories
);
CREATE UNIQUE INDEX products_by_category ON products (category_id, id);
-- So that the change stream learns which category a product has left.
ALTER TABLE products REPLICA IDENTITY USING INDEX products_by_category;
CREATE TABLE stock (
  product_id integer PRIMARY KEY REFERENCES products ON DELETE CASCADE,
  units      integer NOT NULL,
  sold       integer NOT NULL
);
CREATE TABLE viewed (shopper text PRIMARY KEY, ids text[] NOT NULL, write_id text COLLATE "C" NOT NULL);

-- The change stream needs only REPLICATION. The grants are for the shop's own queries.
CREATE ROLE shop LOGIN REPLICATION;
GRANT SELECT ON brands, categories, products, stock, viewed TO shop;
GRANT UPDATE (price) ON products TO shop;
GRANT INSERT, UPDATE ON viewed TO shop;

-- Only the tables' owner may publish them. They must be exactly those of mappings.json.
CREATE PUBLICATION corral_catalog FOR TABLE products, stock, brands, categories;
