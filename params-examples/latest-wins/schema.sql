-- The application sets changed_at on every write, in UTC.
CREATE TABLE contact (id integer PRIMARY KEY, phone text, changed_at timestamp NOT NULL);
INSERT INTO contact VALUES (1, '555-0100', '2030-01-01 08:00:00');
