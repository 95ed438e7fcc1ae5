-- Applies the customer feed to the current table and to its type 2 history.
REPLACE PROCEDURE bank_dw.apply_customer_changes (IN run_dt DATE)
BEGIN
  -- Close the versions that the feed changes.
  UPDATE h
  FROM bank_dw.customer_history h, bank_stg.customer_in i
  SET valid_to = :run_dt - 1, is_current = 'N'
  WHERE h.customer_id = i.customer_id
    AND h.is_current = 'Y'
    AND (h.full_nm <> i.full_nm
         OR COALESCE(h.segment_cd, '') <> COALESCE(i.segment_cd, '')
         OR h.country_cd <> i.country_cd);

  INSERT INTO bank_dw.customer_history
    (customer_id, valid_from, full_nm, segment_cd, country_cd, is_current)
  SELECT i.customer_id, :run_dt, i.full_nm, i.segment_cd, i.country_cd, 'Y'
  FROM bank_stg.customer_in i
  WHERE NOT EXISTS (SELECT 1 FROM bank_dw.customer_history h
                    WHERE h.customer_id = i.customer_id AND h.is_current = 'Y');

  IF ACTIVITY_COUNT > 0 THEN
    MERGE INTO bank_dw.customer c
    USING bank_stg.customer_in i
    ON c.customer_id = i.customer_id
    WHEN MATCHED THEN UPDATE
      SET full_nm = i.full_nm, segment_cd = i.segment_cd, country_cd = i.country_cd
    WHEN NOT MATCHED THEN INSERT (customer_id, full_nm, birth_dt, segment_cd, country_cd, joined_dt)
      VALUES (i.customer_id, i.full_nm, i.birth_dt, i.segment_cd, i.country_cd, :run_dt);
  END IF;
END;
