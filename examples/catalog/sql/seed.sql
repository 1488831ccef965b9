-- 25,000 generated products, 50 to a category. Each ten categories share ten brands.

BEGIN;
INSERT INTO brands
SELECT n, ('{Alder,Birch,Cedar,Elm,Fir,Hazel,Larch,Maple,Oak,Rowan}'::text[])[1 + n % 10] || ' Works ' || n
FROM generate_series(1, 500) n;

INSERT INTO categories
SELECT n, ('{Kitchen,Garden,Office,Workshop,Hallway,Studio,Attic}'::text[])[1 + n % 7] || ' ' || n
FROM generate_series(1, 500) n;

INSERT INTO products
SELECT n,
  ('{Brass,Linen,Walnut,Copper,Woven,Enamel,Slate}'::text[])[1 + n % 7] || ' ' ||
  ('{lamp,stool,basket,tray,clock,vase,shelf,mirror,hook,bowl,bench}'::text[])[1 + n % 11] || ' ' || n,
  4.90 + n * 37 % 200, 1 + (n - 1) / 500 * 10 + n % 10, 1 + (n - 1) / 50
FROM generate_series(1, 25000) n;

INSERT INTO stock SELECT n, n * 13 % 90, n * 7919 % 25013 FROM generate_series(1, 25000) n;
COMMIT;
ANALYZE;
