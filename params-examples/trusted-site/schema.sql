CREATE TABLE price (item text PRIMARY KEY, cents integer NOT NULL);
INSERT INTO price VALUES ('tea', 300), ('cake', 450);
