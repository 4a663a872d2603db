CREATE TABLE customer (id integer PRIMARY KEY, name text NOT NULL);
CREATE TABLE purchase (id integer PRIMARY KEY, customer integer NOT NULL, cents integer NOT NULL);
CREATE TABLE login_token (token text PRIMARY KEY, customer integer NOT NULL);
