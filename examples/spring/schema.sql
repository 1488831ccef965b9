CREATE TABLE products (id bigint PRIMARY KEY, name text NOT NULL, price integer NOT NULL);

INSERT INTO products SELECT id, 'Lamp ' || id, 40 FROM generate_series(1, 1000) AS id;
