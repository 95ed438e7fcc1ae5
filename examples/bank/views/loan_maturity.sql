REPLACE VIEW bank_vw.loan_maturity (loan_id, customer_id, matures_on, size_band) AS
SELECT l.loan_id,
       a.customer_id,
       ADD_MONTHS(l.drawn_dt, l.term_months),
       CASE WHEN l.principal GE 100000 THEN 'large' ELSE 'small' END
FROM bank_dw.loan l
JOIN bank_dw.account a ON a.account_id = l.account_id;
