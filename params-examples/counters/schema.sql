CREATE TABLE stock (
  item text PRIMARY KEY,
  on_hand integer NOT NULL,
  shelf text NOT NULL,
  moved_at timestamp NOT NULL
);
INSERT INTO stock VALUES ('lamp', 100, 'A1', '2030-01-01 08:00:00');
