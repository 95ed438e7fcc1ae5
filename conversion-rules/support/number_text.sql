-- A number's digits without the zeros that lead or trail, as Teradata writes a NUMBER.
CREATE OR REPLACE FUNCTION terashift.number_text(VARCHAR(64))
RETURNS VARCHAR(64) IMMUTABLE AS $$
    SELECT REGEXP_REPLACE(
        REGEXP_REPLACE(REGEXP_REPLACE($1, '([.][0-9]*[1-9])0+$', '\\1'), '[.]0*$', ''),
        '^(-?)0[.]',
        '\\1.'
    )
$$ LANGUAGE sql;
