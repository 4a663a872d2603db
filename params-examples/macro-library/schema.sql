CREATE TABLE article (id integer PRIMARY KEY, title text NOT NULL, revision integer NOT NULL);
CREATE TABLE seat (number integer PRIMARY KEY, holder text NOT NULL, claimed_at timestamp NOT NULL);
INSERT INTO article VALUES (1, 'Draft', 1);
