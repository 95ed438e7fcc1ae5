REPLACE VIEW bank_vw.branch_staff AS
SEL b.branch_id
  , TRIM(b.branch_nm) || ' (' || TRIM(b.branch_id) || ')' AS branch_label
  , COUNT(e.employee_id) AS staff_cnt
  , MIN(e.hired_dt) AS first_hired_dt
FROM bank_ref.branch b
LEFT OUTER JOIN bank_dw.employee e ON e.branch_id = b.branch_id
WHERE b.closed_dt IS NULL
GROUP BY 1, 2;
