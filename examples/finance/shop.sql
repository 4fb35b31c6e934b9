CREATE TABLE invoices (number INTEGER PRIMARY KEY, customer TEXT NOT NULL, cents INTEGER NOT NULL, paid_on TEXT);
INSERT INTO invoices VALUES
  (1001, 'Teehaus Köln', 48250, NULL),
  (1002, 'Casa do Chá', 12900, '2026-03-02'),
  (1003, 'Teehaus Köln', 19900, NULL),
  (1004, 'The Leaf Room', 7425, NULL),
  (1005, 'Casa do Chá', 31000, NULL);
