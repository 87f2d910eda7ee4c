-- The views that every file of cases can read.
CREATE OR REPLACE TEMP VIEW staff AS VALUES
  (1, 'Ada', 'eng', 300.50, NULL, DATE '2019-03-01'),
  (2, 'Bo', 'eng', 200.00, 1, DATE '2020-02-29'),
  (3, 'Cy', 'eng', 200.00, 1, DATE '2021-12-31'),
  (4, 'Di', 'ops', 150.25, 1, DATE '2021-01-04'),
  (5, 'Eve', 'ops', NULL, 4, NULL),
  (6, 'Flo', NULL, 90.00, 4, DATE '2023-07-15')
  AS staff(id, name, dept, pay, boss, hired);

CREATE OR REPLACE TEMP VIEW depts AS VALUES
  ('eng', 3, array('build', 'test')),
  ('ops', 1, array()),
  ('law', NULL, NULL)
  AS depts(dept, floor, duties);
