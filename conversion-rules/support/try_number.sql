-- The number that a string spells by Teradata's rules, or NULL. A blank string is zero.
CREATE OR REPLACE FUNCTION terashift.try_number(VARCHAR(65535))
RETURNS DECIMAL(38,15) IMMUTABLE AS $$
    SELECT TEXT_TO_NUMERIC_ALT(
        CASE
            WHEN $1 ~ '^ *([+-]?[$]?([0-9][0-9,]{0,22}[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9])?)? *$' THEN $1
        END,
        38,
        15
    )
$$ LANGUAGE sql;
