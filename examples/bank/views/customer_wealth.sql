/* Balances in euros, at each balance's own closing rate. */
REPLACE VIEW bank_vw.customer_wealth AS
SELECT a.customer_id,
       COUNT(*) AS account_cnt,
       SUM(CAST(b.closing_bal * fx.rate_to_eur AS DECIMAL(18,2))) AS total_eur
FROM bank_vw.active_account a
JOIN bank_vw.latest_balance b ON b.account_id = a.account_id
JOIN bank_ref.fx_rate fx ON fx.currency_cd = a.currency_cd AND fx.rate_dt = b.balance_dt
GROUP BY 1;
