REPLACE VIEW bank_vw.active_account AS
LOCKING ROW FOR ACCESS
SEL a.account_id, a.customer_id, a.branch_id, a.currency_cd, p.product_line, a.opened_dt
FROM bank_dw.account a
JOIN bank_ref.product p ON p.product_id = a.product_id
WHERE a.status_cd = 'A';
