REPLACE VIEW bank_vw.top_customers AS
SELECT TOP 100 p.customer_id, p.full_nm, w.total_eur
FROM bank_vw.customer_wealth w
JOIN bank_vw.customer_profile p ON p.customer_id = w.customer_id
ORDER BY w.total_eur DESC, p.customer_id;
