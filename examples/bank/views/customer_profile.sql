REPLACE VIEW bank_vw.customer_profile AS
LOCKING ROW FOR ACCESS
SELECT c.customer_id
     , c.full_nm
     , COALESCE(s.segment_nm, 'Unassigned') AS segment_nm
     , k.country_nm
     , ad.city
     , EXTRACT(YEAR FROM c.joined_dt) AS joined_year
FROM bank_dw.customer c
INNER JOIN bank_ref.country k ON k.country_cd = c.country_cd
LEFT JOIN bank_ref.segment s ON s.segment_cd = c.segment_cd
LEFT JOIN bank_vw.current_address ad ON ad.customer_id = c.customer_id;
