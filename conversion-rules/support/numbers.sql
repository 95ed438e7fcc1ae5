-- The whole numbers from 0 to 1999, which stand in for a series where one row must become many.
CREATE OR REPLACE VIEW terashift.numbers AS
WITH digits (d) AS (
    SELECT 0 UNION ALL SELECT 1 UNION ALL SELECT 2 UNION ALL SELECT 3 UNION ALL SELECT 4
    UNION ALL SELECT 5 UNION ALL SELECT 6 UNION ALL SELECT 7 UNION ALL SELECT 8 UNION ALL SELECT 9
)
SELECT thousands.d * 1000 + hundreds.d * 100 + tens.d * 10 + ones.d AS n
FROM digits AS thousands, digits AS hundreds, digits AS tens, digits AS ones
WHERE thousands.d < 2;
