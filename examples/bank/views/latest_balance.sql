REPLACE VIEW bank_vw.latest_balance AS
LOCKING ROW FOR ACCESS
SEL account_id, balance_dt, closing_bal, ZEROIFNULL(accrued_int) AS accrued_int
FROM bank_dw.daily_balance
QUALIFY RANK() OVER (PARTITION BY account_id ORDER BY balance_dt DESC) = 1;
