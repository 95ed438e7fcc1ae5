REPLACE VIEW bank_vw.loan_arrears AS
SEL l.loan_id
  , MIN(p.due_dt) AS first_missed_dt
  , SUM(p.due_amt - ZEROIFNULL(p.paid_amt)) AS arrears_amt
FROM bank_dw.loan l
JOIN bank_dw.loan_payment p ON p.loan_id = l.loan_id
WHERE p.paid_dt IS NULL OR p.paid_amt < p.due_amt
GROUP BY 1;
